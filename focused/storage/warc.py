"""WARC 1.1 files, a gzip member for each record. Written here, as warcio's writer costs several times the CPU."""

import contextlib
import logging
import zlib
from base64 import b32encode
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha1
from http.client import responses
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from isal import isal_zlib

from focused import __version__
from focused.core.errors import Mistake
from focused.storage.files import Files

logger = logging.getLogger(__name__)

_FRAMING_HEADERS = (b"content-length", b"transfer-encoding")  # The body is stored whole and decompressed.


class Reply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes

    def header_map(self) -> dict[str, str]:
        """Names in lower case, with the values of a repeated one on lines of their own."""
        found: dict[str, str] = {}
        for raw_name, raw_value in self.headers:
            name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
            found[name] = f"{found[name]}\n{value}" if name in found else value
        return found


class Archive:
    """The crawl's WARC files, numbered from `crawl-00000.warc.gz`."""

    def __init__(self, files: Files, max_bytes: int) -> None:
        self.files, self.max_bytes = files, max_bytes
        numbers = [int(name[6:11]) for name in files.lengths if name.startswith("crawl-")]
        self.number = max(numbers, default=0)
        if numbers and not (files.folder / self.name).exists():  # The user has moved it away.
            self.number += 1
        for path in files.folder.glob("crawl-[0-9][0-9][0-9][0-9][0-9].warc.gz"):
            if path.name not in files.lengths:  # It was begun after the last commit.
                path.unlink()
            elif path.name == self.name:
                files.recover(path.name)

    @property
    def name(self) -> str:
        return f"crawl-{self.number:05}.warc.gz"

    def write(self, url: str, reply: Reply, when: float, address: str | None = None) -> tuple[str, int]:
        """Returns the record's file and offset."""
        if self.files.lengths.get(self.name, 0) >= self.max_bytes:
            self.number += 1
        if self.name not in self.files.lengths:
            about = f"software: focused/{__version__}\r\nformat: WARC File Format 1.1\r\n".encode()
            fields = [("WARC-Filename", self.name), ("Content-Type", "application/warc-fields")]
            self.files.append(self.name, _record("warcinfo", when, fields, about))
        head = [f"HTTP/1.1 {reply.status} {responses.get(reply.status, '')}".encode()]
        head += [b"%s: %s" % pair for pair in reply.headers if pair[0].lower() not in _FRAMING_HEADERS]
        head.append(b"Content-Length: %d\r\n\r\n" % len(reply.body))
        fields = [
            ("WARC-Target-URI", url),
            *([("WARC-IP-Address", address)] if address else []),
            ("WARC-Payload-Digest", f"sha1:{b32encode(sha1(reply.body).digest()).decode()}"),
            ("Content-Type", "application/http; msgtype=response"),
        ]
        return self.name, self.files.append(
            self.name, _record("response", when, fields, b"\r\n".join(head) + reply.body)
        )


def _record(kind: str, when: float, fields: Iterable[tuple[str, str]], block: bytes) -> bytes:
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:uuid:{uuid4()}>\r\nWARC-Date: {timestamp(when)}\r\n"
        + "".join(f"{name}: {value}\r\n" for name, value in fields)
        + f"Content-Length: {len(block)}\r\n\r\n"
    )
    return isal_zlib.compress(b"".join((head.encode(), block, b"\r\n\r\n")), 2, wbits=31)


def timestamp(when: float) -> str:
    return datetime.fromtimestamp(when, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_warc(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    with contextlib.suppress(zlib.error):
        start = zlib.decompressobj(31).decompress(start, 100)
    return start.lstrip().startswith(b"WARC/")


def scan(path: Path) -> Iterator[tuple[str, int, int]]:
    """The URL, status and offset of each response in any WARC file, as far as it can be read."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    with path.open("rb") as file:
        records = ArchiveIterator(file)
        try:
            for record in records:
                if record.rec_type == "response" and record.http_headers:
                    url = record.rec_headers.get("WARC-Target-URI", "").strip("<>")
                    yield url, _status(record), records.get_record_offset()
        except (ArchiveLoadFailed, EOFError) as error:
            if "non-chunked gzip" in str(error):
                raise Mistake(f"{path} is gzipped as a whole; run `warcio recompress` on it, or unzip it") from None
            logger.warning("%s is damaged; it is read up to that point", path)


def read_reply(path: Path, offset: int) -> Reply:
    """The response that begins at this offset, with its body decompressed."""
    from warcio.archiveiterator import ArchiveIterator

    with path.open("rb") as file:
        file.seek(offset)
        record = next(ArchiveIterator(file))
        headers = [
            (name.encode(), value.encode("latin-1", "replace") if max(value, default="") < "Ā" else value.encode())
            for name, value in record.http_headers.headers
            if name.lower() not in ("content-length", "transfer-encoding", "content-encoding")
        ]
        return Reply(_status(record), headers, record.content_stream().read())


def _status(record: Any) -> int:
    code = record.http_headers.get_statuscode()
    return int(code) if code.isdigit() else 502
