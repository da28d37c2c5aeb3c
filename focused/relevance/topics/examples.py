"""Example pages from files, folders, URLs and lists of URLs."""

import logging
import mimetypes
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from focused.core.document import Document
from focused.core.errors import Failure, Mistake
from focused.core.reasons import Refused
from focused.core.seedlists import read_seeds, url_of, urls_in
from focused.core.terminal import printable
from focused.core.userfiles import decode, exists, read_rows, user_path
from focused.documents.reading import read

logger = logging.getLogger(__name__)

MAX_EXAMPLES = 20_000  # in one folder or list
MAX_FILE_BYTES = 100 * 1024 * 1024
PROSE_WORDS = 25  # in a line without a URL: such a file is no list
LIST_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".list", ".lst", ".urls", ".md")

Fetcher = Callable[[list[str]], list[Document]]

_ASSETS = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/javascript")


def load_examples(sources: Sequence[str], fetch: Fetcher) -> list[Document]:
    """The pages that have text. Those that cannot be read are named in warnings, and it is an error if none can."""
    urls: list[str] = []
    files: list[Path] = []
    for source in sources:
        if exists(source):
            path = user_path(source)
            files += _files_in(path) if path.is_dir() else [path]
        elif url := url_of(source):
            urls.append(url)
        else:
            raise Mistake(f"the example {printable(source, 200)!r} is neither a file, a folder nor a URL")
    lists = dict.fromkeys(filter(_lists_urls, files))
    urls += [url for path in lists for url in read_seeds([str(path)])]
    if len(urls) > MAX_EXAMPLES:
        raise Mistake(f"the examples are more than the limit of {MAX_EXAMPLES:,}")
    documents = [document for file in dict.fromkeys(files) if file not in lists and (document := _read_file(file))]
    documents += [page for page in fetch(list(dict.fromkeys(urls))) if page.text or page.title] if urls else []
    if sources and not documents:
        raise (Failure if urls else Mistake)(f"no example with any text in {printable(', '.join(sources), 200)}")
    return documents


def _files_in(folder: Path) -> list[Path]:
    files = list(islice((path for path in folder.rglob("*") if _is_page(path, folder)), MAX_EXAMPLES + 1))
    if len(files) > MAX_EXAMPLES:
        raise Mistake(f"the folder {folder} holds more than the limit of {MAX_EXAMPLES:,} examples")
    return sorted(files)


def _is_page(path: Path, folder: Path) -> bool:
    """Not hidden, nor among the pictures and scripts that a browser saves beside a page."""
    for part in path.relative_to(folder).parents[:-1]:
        page = str(folder / part).removesuffix("_files")
        if part.name.startswith((".", "__MACOSX")) or (part.name.endswith("_files") and _is_saved(page)):
            return False
    if path.name.lower().startswith((".", "~$", "thumbs.db", "desktop.ini")):
        return False
    return path.is_file() and not (mimetypes.guess_type(path.name)[0] or "").startswith(_ASSETS)


def _is_saved(page: str) -> bool:
    return exists(f"{page}.html") or exists(f"{page}.htm")


def _lists_urls(path: Path) -> bool:
    """A text file may be an example itself, or a list of them."""
    if path.suffix.lower() not in LIST_SUFFIXES:
        return False
    try:
        rows = read_rows(path, "list of examples")[:100]
    except Mistake:
        return False
    others = [" ".join(row.cells) for row in rows if not any(map(urls_in, row.cells))]
    return len(others) < 0.8 * len(rows) and all(len(line.split()) <= PROSE_WORDS for line in others)


def _read_file(path: Path) -> Document | None:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_FILE_BYTES + 1)
        if len(body) > MAX_FILE_BYTES:
            problem = f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
        else:
            # The readers take a web address, against which they resolve links.
            document = read(
                f"http://localhost{path.absolute().as_uri().removeprefix('file://')}", *_as_served(path, body)
            )
            document.url = path.absolute().as_uri()
            if document.text or document.title:
                return document
            problem = f"it is {document.unreadable}" if document.unreadable else "it has no text"
    except Refused as error:
        problem = str(error)
    except OSError as error:
        problem = str(error.strerror)
    logger.warning("the example %s is left out: %s", printable(str(path)), printable(problem))
    return None


def _as_served(path: Path, body: bytes) -> tuple[bytes, dict[str, str]]:
    if path.suffix.lower() in (".txt", ".md"):
        return decode(body).encode(), {"content-type": "text/plain; charset=utf-8"}
    kind = mimetypes.guess_type(path.name)[0]
    return body, {"content-type": kind} if kind else {}
