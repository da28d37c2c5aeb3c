"""How much of a file is read."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import ZipFile

from focused.core.reasons import Reason, Refused

MAX_UNPACKED = 500_000_000  # bytes of XML in a DOCX or XLSX file
MAX_TEXT = 10_000_000  # characters; the rest is left out


def open_package(body: bytes) -> ZipFile:
    """A DOCX or XLSX file. No member yields more than its stated size, so the sum of those bounds the work."""
    package = ZipFile(BytesIO(body))
    if sum(member.file_size for member in package.infolist() if "/media/" not in member.filename) > MAX_UNPACKED:
        raise Refused(Reason.TOO_COMPLEX, f"it unpacks to over {MAX_UNPACKED // 10**6} MB")
    return package


def within_limit(parts: Iterable[str]) -> Iterator[str]:
    """The parts of a text, which are no longer asked for once there is enough."""
    room = MAX_TEXT
    for part in parts:
        yield part[:room]
        room -= len(part) + 2
        if room <= 0:
            return
