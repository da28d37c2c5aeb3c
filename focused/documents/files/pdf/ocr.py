"""Reads scanned pages with the Tesseract program, where it is installed."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache

from pypdfium2 import PdfDocument, PdfPage

DPI = 300
MAX_PIXELS = 5000  # of a page's longer side
MAX_LANGUAGES = 3  # each further one slows the reading, and confuses it

_NAMES = {"zh": "chi_sim", "nb": "nor"}  # Tesseract names other languages by their ISO 639-2 codes


def recognise(page: PdfPage, languages: Sequence[str], seconds: float) -> PdfDocument | None:
    """A one-page PDF with the recognised words in their places, or None if Tesseract fails or takes too long."""
    scale = min(DPI / 72, MAX_PIXELS / max(*page.get_size(), 1))
    pixels = page.render(scale=scale, grayscale=True).to_numpy()
    picture = b"P5 %d %d 255\n%s" % (pixels.shape[1], pixels.shape[0], pixels.tobytes())
    options = ["-l", "+".join(_models(languages)), "--dpi", str(round(72 * scale)), "-c", "textonly_pdf=1"]
    try:
        return PdfDocument(_tesseract("stdin", "stdout", *options, "pdf", picture=picture, seconds=seconds))
    except subprocess.SubprocessError:
        return None


def is_available() -> bool:
    return bool(shutil.which("tesseract") and _installed())


def _models(languages: Sequence[str]) -> list[str]:
    """The installed models for these languages, then English. With no language, a few installed ones are all used."""
    import pycountry

    names = [_NAMES.get(code) or getattr(pycountry.languages.get(alpha_2=code), "alpha_3", code) for code in languages]
    installed = _installed()
    if not names and len(installed) <= MAX_LANGUAGES:
        names = [name for name in installed if name != "eng"]
    return [name for name in dict.fromkeys([*names, "eng"]) if name in installed][:MAX_LANGUAGES] or installed[:1]


@cache
def _installed() -> list[str]:
    return [name for name in _tesseract("--list-langs").decode().splitlines()[1:] if name != "osd"]


def _tesseract(*arguments: str, picture: bytes = b"", seconds: float = 30) -> bytes:
    command, environment = ["tesseract", *arguments], os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(
        command, input=picture, capture_output=True, timeout=seconds, check=True, env=environment
    ).stdout
