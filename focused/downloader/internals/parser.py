"""Reads the sloppy replies that browsers show and Twisted rejects."""

import re
from typing import Any

from scrapy.core.downloader.handlers import http11
from twisted.web._newclient import STATUS, ParseError
from twisted.web.http import _ChunkedTransferDecoder

MAX_HEADER_BYTES = 256 * 1024  # This is Chromium's limit for all of a reply's headers.

_STATUS_LINE = re.compile(rb"(?i).{0,4}?HTTP\S*\s+(\d{3})\b")
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_PADDED_SIZE = re.compile(rb"([0-9A-Fa-f]+)[ \t]*(?:;[^\r\n]*)?\r?\n")


class _Chunks(_ChunkedTransferDecoder):
    """Takes chunk sizes that are padded with spaces, and lines that end in a bare line feed."""

    def _dataReceived_CHUNK_LENGTH(self) -> bool:  # noqa: N802
        if size := _PADDED_SIZE.match(self._buffer):
            self._buffer[: size.end()], self._start = size[1] + b"\r\n", 0
        return super()._dataReceived_CHUNK_LENGTH()

    def _dataReceived_CRLF(self) -> bool:  # noqa: N802
        self._complete_line_end()
        return super()._dataReceived_CRLF()

    def _dataReceived_TRAILER(self) -> bool:  # noqa: N802
        self._complete_line_end()
        return super()._dataReceived_TRAILER()

    def _complete_line_end(self) -> None:
        if self._buffer.startswith(b"\n"):
            self._buffer[:0] = b"\r"


class _Parser(http11._LenientHTTPClientParser):
    MAX_LENGTH = MAX_HEADER_BYTES
    _transferDecoders = {b"chunked": _Chunks}  # noqa: N815, RUF012
    header_bytes = 0

    def lineReceived(self, line: bytes) -> None:  # noqa: N802
        self.header_bytes += len(line) + 1
        if self.header_bytes > MAX_HEADER_BYTES:
            raise ParseError("the headers are too long", b"")  # type: ignore[no-untyped-call]
        if self.state == STATUS:
            if not line.strip():
                return
            if not line.startswith(b"HTTP/1.0 2") and (status := _STATUS_LINE.match(line)):
                line = b"HTTP/1.1 " + status[1]
        elif self._partialHeader is None and line.strip():  # The first header cannot continue another.
            line = line.lstrip()
        super().lineReceived(line)

    def headerReceived(self, name: bytes, value: bytes) -> None:  # noqa: N802
        """Skip a header that makes no sense. Without a usable length, the body ends when the connection does."""
        name = name.strip().lower()
        if name == b"transfer-encoding":
            is_sound, value = b"chunked" in value.lower(), b"chunked"
        elif name == b"content-length":
            is_sound = all(part.strip().isdigit() for part in value.split(b","))
        else:
            is_sound = _HEADER_NAME.fullmatch(name) is not None
        if is_sound:
            super().headerReceived(name, value)  # type: ignore[no-untyped-call]


class _Protocol(http11._LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        reply = super().request(request)
        self._parser.__class__ = _Parser  # Twisted has no hook for the parser's class, so Scrapy does the same.
        return reply


class LenientFactory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> Any:  # noqa: N802
        return _Protocol(self._quiescentCallback)  # type: ignore[no-untyped-call]
