"""How much of a file is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

from focused.core.reasons import Reason, Refused

MAX_UNPACKED = 500_000_000  # bytes of XML in a DOCX or XLSX file
MAX_TEXT = 10_000_000  # characters; the rest is left out


@dataclass(frozen=True)
class FileOptions:
    max_pages: int = 2000  # of a PDF; the rest are left out
    timeout: float = 120.0  # seconds for one file
    ocr_pages: int = 30  # scanned pages of a PDF that are recognised, where Tesseract is installed
    languages: tuple[str, ...] = ()  # in which they are recognised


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
