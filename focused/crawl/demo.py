"""The demo web: a few fictional sites that `-a replay=demo` crawls with no network. See data/demo/README.md."""

import re
import textwrap
import tomllib
from functools import cache
from html import escape
from typing import Any
from urllib.parse import unquote, urlsplit

from focused.core.resources import bundled

_PORTAL = "https://portal.example/"
_LINK = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")
_HTML = "text/html; charset=utf-8"
_VERBATIM = {"txt": "text/plain; charset=utf-8", "csv": "text/csv; charset=utf-8"}
_PAGE = """<!doctype html>
<html lang="{language}">
<head><meta charset="utf-8"><title>{title} | {name}</title></head>
<body>
<header><a href="/">{name}</a> <nav>{menu}</nav></header>
<main>
{content}
</main>
<footer>{footer}</footer>
</body>
</html>
"""


def seeds() -> list[str]:
    """A general portal, from which every subject is reached."""
    return [_PORTAL]


def respond(url: str) -> tuple[int, dict[str, str], bytes]:
    """The status, headers and body that the demo web gives for a URL. Twins by http, https and www are alike."""
    parts = urlsplit(url)
    site = sites().get((parts.hostname or "").removeprefix("www."), {})
    path = unquote(parts.path) or "/"
    source = site.get("pages", {}).get(path)
    if original := site.get("copies", {}).get(path):
        host, slash, original_path = original.partition("/")
        source = sites()[host]["pages"][slash + original_path]
    if source is None:
        return 404, {"Content-Type": _HTML}, b"<!doctype html><title>Not found</title><h1>Not found</h1>"
    extension = path.rpartition(".")[2]
    if extension == "pdf":
        return 200, {"Content-Type": "application/pdf"}, _pdf(source)
    if extension in _VERBATIM:
        return 200, {"Content-Type": _VERBATIM[extension]}, source.encode()
    return 200, {"Content-Type": _HTML}, _html(site, source).encode()


@cache
def sites() -> dict[str, dict[str, Any]]:
    """Each site's source, by host."""
    files = (file for file in bundled("data", "demo").iterdir() if file.name.endswith(".toml"))
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in files}


def _html(site: dict[str, Any], source: str) -> str:
    title, *lines = source.splitlines()
    content = "\n".join([f"<h1>{escape(title)}</h1>", *map(_block, filter(None, lines))])
    return _PAGE.format(
        language=site.get("language", "en"),
        title=escape(title),
        name=escape(site["name"]),
        menu=_inline(site["menu"]),
        content=content.replace("</ul>\n<ul>", "\n"),
        footer=_inline(site["footer"]),
    )


def _block(line: str) -> str:
    if line.startswith("<"):
        return line
    if line.startswith("## "):
        return f"<h2>{_inline(line[3:])}</h2>"
    if line.startswith("- "):
        return f"<ul><li>{_inline(line[2:])}</li></ul>"
    return f"<p>{_inline(line)}</p>"


def _inline(text: str) -> str:
    return _LINK.sub(r'<a href="\2">\1</a>', escape(text))


def _pdf(source: str) -> bytes:
    """One A4 page of Helvetica."""
    wrap = textwrap.TextWrapper(90, break_on_hyphens=False).wrap
    lines = [line for paragraph in source.splitlines() for line in (*wrap(paragraph), "")]
    title, *_ = literals = [re.sub(r"[\\()]", r"\\\g<0>", line) for line in lines]
    stream = "BT /F1 11 Tf 14 TL 60 790 Td " + " ".join(f"({line}) '" for line in literals) + " ET"
    font = "<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {font} /Contents 4 0 R >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        f"<< /Title ({title}) >>",
    ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 5 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode("ascii")
