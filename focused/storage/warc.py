"""WARC 1.1 files, a gzip member for each record. Written here, as warcio's writer costs several times the CPU."""

from base64 import b32encode
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from hashlib import sha1
from http.client import responses
from pathlib import Path
from typing import IO, Any, NamedTuple
from uuid import uuid4

from isal import isal_zlib

from focused import __version__
from focused.storage.files import Files

Headers = list[tuple[bytes, bytes]]

_FRAMING_HEADERS = (b"content-length", b"transfer-encoding")  # The body is stored whole and decompressed.
_SECRET_HEADERS = (b"authorization", b"proxy-authorization", b"cookie")
_PIECE = 1024 * 1024
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"


class SentRequest(NamedTuple):
    url: str
    method: str
    headers: Headers
    body: bytes


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes
    request: SentRequest | None = None
    rendered: bytes | None = None  # This is the page in UTF-8 after a browser ran its scripts.

    def header_map(self) -> dict[str, str]:
        """Names in lower case, with the values of a repeated one on lines of their own."""
        found: dict[str, str] = {}
        for raw_name, raw_value in self.headers:
            name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
            found[name] = f"{found[name]}\n{value}" if name in found else value
        return found

    def as_shown(self) -> tuple[bytes, dict[str, str]]:
        """The body and headers from which the page is read: those of its rendering, if it was rendered."""
        if self.rendered is None:
            return self.body, self.header_map()
        return self.rendered, self.header_map() | {"content-type": "text/html; charset=utf-8"}


class Archive:
    """The crawl's WARC files, numbered from `crawl-00000.warc.gz`."""

    def __init__(self, files: Files, max_bytes: int) -> None:
        self.files, self.max_bytes = files, max_bytes
        numbers = [int(name[6:11]) for name in files.lengths if name.startswith("crawl-")]
        self.number = max(numbers, default=0)
        if numbers and not (files.folder / self.name).exists():  # The user has moved it away.
            self.number += 1
        elif numbers:
            files.recover(self.name)

    @property
    def name(self) -> str:
        return f"crawl-{self.number:05}.warc.gz"

    def write(
        self, url: str, reply: Reply, when: float, address: str | None = None, earlier: tuple[str, int] | None = None
    ) -> tuple[str, int]:
        """Archive a reply, then its rendering and its request. Returns the file and offset of the first record.

        A 304 becomes a revisit record. It refers to `earlier`, the file and offset of the reply that it confirms.
        """
        if self.files.lengths.get(self.name, 0) >= self.max_bytes:
            self.number += 1
        if self.name not in self.files.lengths:
            about = f"software: focused/{__version__}\r\nformat: WARC File Format 1.1\r\n".encode()
            fields = {"Filename": self.name, "Date": timestamp(when)}
            self.files.append(self.name, b"".join(_record("warcinfo", fields, "application/warc-fields", about)))
        target = (reply.request.url if reply.request else url).partition("#")[0]
        common, identity = {"Target-URI": target, "Date": timestamp(when)}, _new_id()
        fields = {"Record-ID": identity, **common, **({"IP-Address": address} if address else {})}
        if reply.status == 304:
            records = [_record("revisit", fields | {"Profile": _NOT_MODIFIED} | self._reference(earlier))]
        else:
            fields["Payload-Digest"] = f"sha1:{b32encode(sha1(reply.body).digest()).decode()}"
            block = _message(f"HTTP/1.1 {reply.status} {responses.get(reply.status, '')}", reply.headers, reply.body)
            records = [_record("response", fields, "application/http; msgtype=response", *block)]
        if reply.rendered is not None:
            fields = common | {"Refers-To": identity}
            records.append(_record("conversion", fields, "text/html; charset=utf-8", reply.rendered))
        if request := reply.request:
            _, _, host, path = target.split("/", 3)
            headers = [(b"Host", host.encode())]
            headers += (pair for pair in request.headers if pair[0].lower() not in _SECRET_HEADERS)
            block = _message(f"{request.method} /{path} HTTP/1.1", headers, request.body or None)
            fields = common | {"Concurrent-To": identity}
            records.append(_record("request", fields, "application/http; msgtype=request", *block))
        offsets = [self.files.append(self.name, piece) for record in records for piece in record if piece]
        return self.name, offsets[0]

    def _reference(self, earlier: tuple[str, int] | None) -> dict[str, str]:
        """The fields by which other tools find an earlier record. There are none if its file has been moved away."""
        if not earlier or not (path := self.files.folder / earlier[0]).exists():
            return {}
        with path.open("rb") as file:
            file.seek(earlier[1])
            if not (record := next(_records(file), None)):
                return {}
        names = {"Refers-To": "Record-ID", "Refers-To-Target-URI": "Target-URI", "Refers-To-Date": "Date"}
        names["Payload-Digest"] = "Payload-Digest"
        return {ours: record.rec_headers[f"WARC-{theirs}"] for ours, theirs in names.items()}


def _message(first_line: str, headers: Headers, body: bytes | None) -> tuple[bytes, bytes]:
    lines = [first_line.encode(), *(b"%s: %s" % pair for pair in headers if pair[0].lower() not in _FRAMING_HEADERS)]
    if body is not None:
        lines.append(b"Content-Length: %d" % len(body))
    return b"\r\n".join([*lines, b"", b""]), body or b""


def _record(kind: str, fields: Mapping[str, str], content_type: str = "", *block: bytes) -> Iterator[bytes]:
    """One gzip member, in pieces, so that no large body is copied. `fields` are named without their `WARC-`."""
    lines = [f"WARC-{name}: {value}" for name, value in {"Type": kind, "Record-ID": _new_id(), **fields}.items()]
    lines += [f"Content-Type: {content_type}"] if content_type else []
    head = "\r\n".join(["WARC/1.1", *lines, f"Content-Length: {sum(map(len, block))}", "", ""])
    packer = isal_zlib.compressobj(2, wbits=31)
    for part in (head.encode(), *block, b"\r\n\r\n"):
        yield from (packer.compress(part[start : start + _PIECE]) for start in range(0, len(part), _PIECE))
    yield packer.flush()


def _new_id() -> str:
    return f"<urn:uuid:{uuid4()}>"


def timestamp(when: float) -> str:
    return datetime.fromtimestamp(when, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def spans(path: Path) -> Iterator[tuple[str, int, int]]:
    """The target URL, offset and length of each record. The URL of a warcinfo record is empty."""
    with path.open("rb") as file:
        for record in (records := _records(file)):
            yield (
                record.rec_headers.get("WARC-Target-URI", ""),
                records.get_record_offset(),
                records.get_record_length(),
            )


def read_reply(path: Path, offset: int) -> Reply:
    """The reply that begins at this offset in one of the crawl's own files."""
    with path.open("rb") as file:
        file.seek(offset)
        return reply_at(file, with_rendering=True)


def reply_at(file: IO[bytes], with_rendering: bool = False) -> Reply:
    """The response or resource record at the file's position. Its Content-Encoding is left as it is."""
    from warcio.bufferedreaders import ChunkedDataReader

    records = _records(file)
    record = next(records)
    pairs = record.http_headers.headers if record.http_headers else [("Content-Type", record.content_type or "")]
    headers = [
        (name.encode(), value.encode("latin-1" if max(value, default="") < "Ā" else "utf-8")) for name, value in pairs
    ]
    is_chunked = any(name.lower() == b"transfer-encoding" for name, _ in headers)
    body = (ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream).read()
    reply = Reply(status_of(record), [pair for pair in headers if pair[0].lower() not in _FRAMING_HEADERS], body)
    if with_rendering and (following := next(records, None)) and following.rec_type == "conversion":
        return reply._replace(rendered=following.raw_stream.read())
    return reply


def status_of(record: Any) -> int:
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    return int(code) if code.isdigit() else 502


def _records(file: IO[bytes]) -> Any:
    from warcio.archiveiterator import ArchiveIterator

    return ArchiveIterator(file)
