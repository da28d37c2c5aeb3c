"""The one place that reads text as people save it: any common encoding and line ends, lists and spreadsheets' CSV."""

import codecs
import csv
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from focused.core.errors import Mistake

MAX_BYTES = 64 * 1024 * 1024

_MARKS = (  # UTF-32's mark begins like UTF-16's, so it goes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook, Word document or ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\x1f\x8b": "compressed",
}
_ALPHABETS = {
    "cp1252": "áéíñóúü¿¡ àâæçèéêëîïôùûüÿœ äöüßé àáâãçéêíóôõú àèéìòù åäæöøé",
    "cp1254": "âçğıîöşûüi̇",
    "cp1250": "ąćęłńóśźż áčďéěíňóřšťúůýžäľô áéíóöőúüű ăâîşţ čćđšž",
    "mac_roman": "àáâãäåæçèéêëìíîïñòóôõöøùúûüß",
}
_SIGNS = "‘’“”„«»–—…•€£°©®™ºª\xa0"
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "cp950", "gb18030"]
_LINE_END = re.compile("\r*\n|[\r\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\xad\x1a]")
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f\u3000]")
_COMMENT_LINE = re.compile(r'[\s"]*(#|//)')


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]


def user_path(value: str | Path) -> Path:
    """A path as it was typed: the shell leaves `~` alone after `seeds=`."""
    try:
        return Path(value).expanduser()
    except RuntimeError:
        return Path(value)


def exists(value: str | Path) -> bool:
    try:
        return bool(value) and user_path(value).exists()
    except OSError:  # too long for a name
        return False


def read_text(path: str | Path, what: str, max_bytes: int = MAX_BYTES) -> str:
    """A file's text. `what` names it in messages, such as "seeds file"."""
    try:
        with user_path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise Mistake(f"the {what} {path} does not exist") from None
    except IsADirectoryError:
        raise Mistake(f"the {what} {path} is a folder") from None
    except (OSError, ValueError) as error:
        raise Mistake(f"cannot read the {what} {path}: {getattr(error, 'strerror', error)}") from None
    if len(data) > max_bytes:
        raise Mistake(f"the {what} {path} is larger than the limit of {max_bytes // 2**20} MB")
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise Mistake(f"the {what} {path} is {kind}; save it as plain text")
    text = decode(data)
    if "\0" in text:
        raise Mistake(f"the {what} {path} is not text")
    return text


def decode(data: bytes) -> str:
    """Text with Unix line ends, composed accents and none of the invisible characters that pasting brings."""
    text = _LINE_END.sub("\n", data.decode(_encoding_of(data), errors="replace"))
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > min(len(data), 4096) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    first = re.search(rb"[\x80-\xff]", data)
    sample = data[max(first.start() - 100, 0) :][:50_000] if first else b""
    text = sample.decode(errors="replace")
    if text.count("\ufffd") * 10 <= len(sample) - len(text):  # a stray byte does not make it another encoding
        return "utf-8"
    return _legacy_encoding_of(sample)


def _legacy_encoding_of(data: bytes) -> str:
    # A few accents are too little for a detector to go by. The right code page spells them in one language's letters.
    misfits = {name: _misfits(data.decode(name, "replace"), alphabets) for name, alphabets in _ALPHABETS.items()}
    encoding = min(misfits, key=misfits.__getitem__)
    if not misfits[encoding] or not re.search(rb"[\x80-\xff]{3}", data):
        return encoding
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best else encoding


def _misfits(text: str, alphabets: str) -> int:
    """Capitals inside words, and characters that the nearest alphabet lacks."""
    found = re.findall(r"([a-z]?)([^\0-\x7f])", text)
    return min(
        sum(sign.lower() not in letters + _SIGNS or bool(before and sign.isupper()) for before, sign in found)
        for letters in alphabets.split()
    )


def read_rows(path: str | Path, what: str) -> list[Row]:
    """The rows of a list or a table, less comments and empty rows. A list's rows have one cell."""
    lines = [_uncommented(line) for line in read_text(path, what).split("\n")]
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Excel's hint
        lines[0] = ""
    separator = declared[1] if declared else _separator_of(lines, Path(path).suffix.lower() in (".csv", ".tsv"))
    rows, start = [], 1
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            rows.append(Row(start, cells))
            start = reader.line_num + 1
    except csv.Error:  # a stray quote must not swallow the lines after it
        rows = [Row(number, _cells(line, separator)) for number, line in enumerate(lines, 1)]
    for row in rows:
        row.cells = [cell.strip() for cell in row.cells]
    return [row for row in rows if any(row.cells)]


def _uncommented(line: str) -> str:
    """A remark follows an address, outside quotes. So `Branch #2` is none, nor is a URL's fragment."""
    if _COMMENT_LINE.match(line):
        return ""
    remark = re.search(r"\s#", line)
    before = line[: remark.start()] if remark else ""
    return before if re.search(r"\w[.:]\S", before) and before.count('"') % 2 == 0 else line


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return line.split(separator)


def _separator_of(lines: list[str], named_as_table: bool) -> str:
    """The separator that most lines have equally often. URLs hold commas too, but not so regularly."""
    sample = [line for line in lines[:500] if line.strip()]
    best, most = "\0", 0  # no text holds a null, so it splits nothing
    for separator in "\t;,|":
        split = [cells for line in sample if len(cells := _cells(line, separator)) > 1]
        regular = max(Counter(map(len, split)).values(), default=0)
        is_usual = len(split) > len(sample) / 2
        has_columns = separator == "\t" or not all(map(_is_one_url, split))
        is_table = (is_usual or has_columns) if named_as_table else (is_usual and has_columns and len(split) > 1)
        if is_table and regular > most:
            best, most = separator, regular
    return best


def _is_one_url(cells: list[str]) -> bool:
    return bool(re.fullmatch(r"https?://[^/\s]+/\S+", cells[0].strip())) and not any(
        re.search(r"\s|^$|://", cell.rstrip()) for cell in cells[1:]
    )
