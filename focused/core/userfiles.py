"""Reads the files that users write: text in any common encoding, lists, and the CSV that spreadsheets save."""

import re
import unicodedata
from pathlib import Path

from focused.core.delimited import Row as Row
from focused.core.delimited import split_rows
from focused.core.errors import Mistake

MAX_BYTES = 64 * 1024 * 1024

_NOT_TEXT = {
    b"PK\x03\x04": "a workbook, Word document or ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\x1f\x8b": "compressed",
}
_LINE_END = re.compile("\r*\n|[\r\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\xad\x1a]")
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f\u3000]")
_COMMENT_LINE = re.compile(r'[\s"]*(#|//)')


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
    import chardet

    encoding = chardet.detect(data, max_bytes=MAX_BYTES, prefer_superset=True)["encoding"]
    text = _LINE_END.sub("\n", data.decode(encoding or "utf-8", errors="replace"))
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def read_rows(path: str | Path, what: str) -> list[Row]:
    """The rows of a list or a table, less comments and empty rows. A list's rows have one cell."""
    lines = [_uncommented(line) for line in read_text(path, what).split("\n")]
    return split_rows(lines, is_table=Path(path).suffix.lower() in (".csv", ".tsv"))


def _uncommented(line: str) -> str:
    """A `#` starts a comment only after an address and outside quotes, so `Branch #2` and URL fragments stay."""
    if _COMMENT_LINE.match(line):
        return ""
    remark = re.search(r"\s#", line)
    before = line[: remark.start()] if remark else ""
    return before if re.search(r"\w[.:]\S", before) and before.count('"') % 2 == 0 else line
