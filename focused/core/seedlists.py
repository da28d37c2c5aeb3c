"""Seeds as users give them: URLs and bare hosts, typed after `seeds=` or saved in a list or a spreadsheet."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from focused.core.delimited import Row
from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.core.urls import canonical, hostname_of, suffix_list
from focused.core.userfiles import exists, read_rows

logger = logging.getLogger(__name__)

MAX_NAMED_LINES = 10  # further bad lines are only counted

_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+]*://")
_IN_PATH = re.compile(r"(?i)(https?://[^/?,;]+|[^/?,;]+[.:]\w+)[/?][^,;/]")  # a URL that has a path or a query
_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}|\[[0-9a-fA-F:.]+\]")
_HOST = re.compile(r"(?P<name>\[[^]]+\]|[^\s/?#:@\\,;]+)(?P<port>:\d{1,5})?(?:[/?#]\S*)?")
_PRIVATE_SUFFIXES = {"localhost", "test", "example", "invalid", "local", "internal", "lan", "home", "corp", "intranet"}
_FILE_SUFFIXES = {"md", "zip"}  # these are top-level domains too, but a seed that ends so is likelier a file
_HEADING = re.compile(r"(?i)\b(urls?|uri|seeds?|links?|web ?sites?|sites?|home ?page|domains?|hosts?|address)\b")
_WRAPPED = re.compile(r"""(?i)(?:\]\(|href=["']|hyperlink\(")(https?://(?:[^\s"'()]|\([^\s()]*\))+)""")
_QUOTES = "\"'“”‘’«»<>`"


def read_seeds(value: str | Sequence[str]) -> list[str]:
    """Canonical URLs, each once and in order, from URLs, bare hosts and files of them."""
    urls: list[str] = []
    for given in [value] if isinstance(value, str) else value:
        for item in [given.strip()] if exists(given.strip()) else _split(given):
            urls += _seeds_of(item)
    if not urls:
        raise Mistake("seeds is empty; give URLs separated by commas, or a file of them")
    return list(dict.fromkeys(urls))


def url_of(text: str) -> str | None:
    """The canonical URL of a URL or a bare host. A bare host gets http, from which sites redirect to https."""
    text = text.strip().strip(_QUOTES)
    if not _SCHEME.match(text):
        host = _HOST.fullmatch(text.removeprefix("//"))
        if not host or not _is_host(host["name"].lower().removesuffix("."), bool(host["port"])):
            return None
        text = f"{'https' if host['port'] in (':443', ':8443') else 'http'}://{host[0]}"
    url = canonical(text)
    return url if url and not re.search(r"^\.|\.\.|[,;\"'()*]|^https?$", hostname_of(url)) else None


def _is_host(name: str, has_port: bool) -> bool:
    if name == "localhost" or _ADDRESS.fullmatch(name):
        return True
    first, _, suffix = name.rpartition(".")
    if has_port:
        return any(map(str.isalpha, suffix))
    if not first or (suffix in _FILE_SUFFIXES and "." not in first):
        return False
    return suffix in _PRIVATE_SUFFIXES or bool(suffix_list()(name).suffix)


def _seeds_of(item: str) -> list[str]:
    url = url_of(item)
    # A folder may be named after the site that was crawled into it.
    if exists(item) and not (url and Path(item).is_dir()):
        return _read_file(item)
    if url:
        return [url]
    if _SCHEME.match(item):
        raise Mistake(f"the seed {printable(item, 200)!r} is not an http or https URL")
    raise Mistake(f"the seeds file {printable(item, 200)} does not exist; if that is a host, write http:// before it")


def _split(text: str) -> list[str]:
    """Split at spaces and commas, but for those commas that are part of a URL's path or query."""
    words = text.strip().strip("[]").split() if re.match(r"""\s*\[\s*["']""", text) else text.split()
    if len(words) > 1 and not any(url_of(piece) for word in words for piece in word.split(",")):
        return [item.strip() for item in text.split(",") if item.strip()]  # paths with spaces
    items = []
    for word in words:
        first, *rest = re.split("([,;，])", word.strip(",;，"))
        items.append(first)
        for separator, piece in zip(rest[::2], rest[1::2], strict=True):
            if piece and _IN_PATH.match(items[-1].lstrip(_QUOTES)) and not _starts_a_seed(piece):
                items[-1] += separator + piece
            else:
                items.append(piece)
    return [item for item in items if item]


def _starts_a_seed(piece: str) -> bool:
    return bool(_SCHEME.match(piece) or url_of(piece) or (Path(piece).suffix and exists(piece)))


def urls_in(cell: str) -> list[str]:
    """The URLs of a line or a cell, which may hold a bullet, a title or a remark as well."""
    is_one = not re.search(r"\s|[,;]https?://", cell) and (_IN_PATH.match(cell) or not re.search("[,;]", cell))
    if is_one and (url := url_of(cell.rstrip(",;"))):
        return [url]
    items = _WRAPPED.findall(cell) or _split(re.sub(r"^([-*•]|\d+[.)])\s+", "", cell))
    urls = [url_of(item) for item in items]
    # In a sentence, a word with a dot is likelier a name or a typing slip than a seed.
    written_out = [url for item, url in zip(items, urls, strict=True) if url and re.search(r"://|^www\.", item)]
    return list(filter(None, urls)) if all(urls) else written_out or list(filter(None, urls[:1]))


def _read_file(path: str) -> list[str]:
    rows = read_rows(path, "seeds file")
    found = [[urls_in(cell) for cell in row.cells] for row in rows]
    start = next((index for index, cells in enumerate(found) if any(cells)), None)
    if start is None:
        raise Mistake(f"the seeds file {path} holds no URL or host name")
    column = _url_column(rows, found)
    urls, bad = [], []
    for index, (row, cells) in enumerate(zip(rows, found, strict=True)):
        if usable := [url for cell in (cells if column is None else cells[column : column + 1]) for url in cell]:
            urls += usable
        elif re.search(r"\w" if index >= start else ":/", "".join(row.cells)):  # titles and the header come first
            bad.append(row)
    for row in bad[:MAX_NAMED_LINES]:
        text = printable(", ".join(filter(None, row.cells)), 80)
        logger.warning("%s, line %d: skipped, as it has no http(s) URL or host name: %s", path, row.line, text)
    if len(bad) > MAX_NAMED_LINES:
        logger.warning("%s: %d more lines were skipped", path, len(bad) - MAX_NAMED_LINES)
    return urls


def _url_column(rows: list[Row], found: list[list[list[str]]]) -> int | None:
    """Which column holds the seeds, if several hold URLs. None means that every cell counts."""
    counts = Counter(column for cells in found for column, urls in enumerate(cells) if urls)
    if len(counts) == 1:
        return None
    for row, cells in zip(rows, found, strict=True):
        if not any(cells) and (
            named := [at for at, cell in enumerate(row.cells) if counts[at] and _HEADING.search(cell)]
        ):
            return max(named, key=lambda at: (bool(_HEADING.fullmatch(row.cells[at])), counts[at]))
    if counts.total() == sum(bool(cell) for row in rows for cell in row.cells):
        return None
    best, most = counts.most_common(1)[0]
    return best if most > len(rows) / 2 else None
