"""Finds the reply to a URL in WARC and WACZ files, whichever tool wrote them."""

import logging
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from focused.core.errors import Mistake
from focused.core.urls import canonical, key_of
from focused.storage.warc import Reply, reply_at, status_of

logger = logging.getLogger(__name__)

SUFFIXES = (".warc", ".warc.gz", ".wacz")


class WarcFile(NamedTuple):
    """A WARC file on disk, or one inside a WACZ package."""

    path: Path
    member: zipfile.ZipInfo | None = None

    @contextmanager
    def at(self, offset: int) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as file:
            if self.member and self.member.compress_type != zipfile.ZIP_STORED:
                with zipfile.ZipFile(file) as package, package.open(self.member) as member:
                    member.seek(offset)
                    yield member
                return
            if self.member:  # zipfile would read all that comes before the offset, so its header is skipped here.
                file.seek(self.member.header_offset + 26)
                offset += self.member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
            file.seek(offset)
            yield file


class Capture(NamedTuple):
    url: str
    status: int  # It is 0 for a revisit record, which stands for another record.
    is_html: bool
    date: str
    digest: str
    refers_to: str
    file: WarcFile
    offset: int


class ReplayIndex:
    """Holds one capture for each URL: a page rather than a redirect rather than a failure, and then the latest."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._best: dict[int, tuple[tuple[int, str], WarcFile, int]] = {}
        by_digest: dict[str, tuple[int, WarcFile, int]] = {}
        revisits = []
        for capture in (capture for path in paths for capture in captures(path)):
            if not capture.status:
                revisits.append(capture)
                continue
            self._add(capture)
            if capture.digest and capture.status == 200:
                by_digest[capture.digest] = (capture.status, capture.file, capture.offset)
        for revisit in revisits:
            original = by_digest.get(revisit.digest)
            if not original and (best := self._best.get(key_of(canonical(revisit.refers_to) or revisit.url))):
                original = (-100 * best[0][0], *best[1:])
            if original:
                self._add(revisit._replace(status=original[0], file=original[1], offset=original[2]))

    def reply(self, url: str) -> Reply | None:
        """The archived reply. Its body is still compressed where its Content-Encoding says so."""
        if not (best := self._best.get(key_of(url))):
            return None
        with best[1].at(best[2]) as file:
            return reply_at(file)

    def _add(self, capture: Capture) -> None:
        rank = (-4 if capture.status == 304 else -(capture.status // 100), capture.date[:19])
        key = key_of(capture.url)
        if key not in self._best or rank >= self._best[key][0]:
            self._best[key] = (rank, capture.file, capture.offset)


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(b"PK"):
        return zipfile.is_zipfile(path) and bool(_members(path))
    with suppress(zlib.error):
        start = zlib.decompressobj(31).decompress(start, 100)
    return start.lstrip().startswith(b"WARC/")


def first_page(path: Path) -> str | None:
    """The URL of the archive's first HTML page or, if it has none, of its first file."""
    first = None
    for capture in captures(path):
        if capture.status == 200 and not capture.url.endswith("/robots.txt"):
            if capture.is_html:
                return capture.url
            first = first or capture.url
    return first


def captures(path: Path) -> Iterator[Capture]:
    """The replies in an archive, as far as it can be read."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            file.seek(0)
            yield from _scan(WarcFile(path), file)
            return
        with zipfile.ZipFile(file) as package:
            for member in _members(path):
                with package.open(member) as warc:
                    yield from _scan(WarcFile(path, member), warc)


def _members(path: Path) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(path) as package:
        return [member for member in package.infolist() if member.filename.endswith(SUFFIXES[:2])]


def _scan(warc: WarcFile, file: IO[bytes]) -> Iterator[Capture]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    records = ArchiveIterator(file)
    try:
        for record in records:
            field = record.rec_headers.get
            url = canonical(field("WARC-Target-URI", "").strip("<>"))
            if url and record.rec_type in ("response", "resource", "revisit"):
                status = 0 if record.rec_type == "revisit" else status_of(record)
                is_html = "html" in (record.http_headers or record.rec_headers).get("Content-Type", "")
                about = (field(name, "") for name in ("WARC-Date", "WARC-Payload-Digest", "WARC-Refers-To-Target-URI"))
                date, digest, refers_to = (value.strip("<>") for value in about)
                yield Capture(url, status, is_html, date, digest, refers_to, warc, records.get_record_offset())
    except (ArchiveLoadFailed, EOFError, zipfile.BadZipFile, zlib.error) as error:
        if "non-chunked gzip" in str(error):
            raise Mistake(f"{warc.path} is gzipped as a whole; run `warcio recompress` on it, or unzip it") from None
        logger.warning("%s is damaged; it is read up to that point", warc.path)
