"""Reads an HTML page."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from focused.core.document import Document
from focused.core.urls import canonical
from focused.documents.html.forms import read_forms
from focused.documents.html.head import add_statements
from focused.documents.html.layout import Block, Layout, lay_out
from focused.documents.html.links import Base, add_links, find_media
from focused.documents.html.main_text import divide
from focused.documents.html.navigation import add_navigation
from focused.documents.html.walls import find_wall, is_shell
from focused.documents.kinds import HTML
from focused.documents.text import clean


def read_page(url: str, body: bytes, content_type: str, agent: str, extractor: str) -> Document:
    codec, markup = html_to_unicode(content_type, body, url=url)
    tree, root = _parse(markup)
    layout = lay_out(root)
    if layout.noted["noframes"] and not any(block.text for block in layout.blocks):
        _add_noframes(layout)
    base = Base(_base_url(url, layout), codec)
    division = divide(layout)
    document = Document(url, HTML, text=division.text, margins=division.margins, encoding=codec)
    document.is_index = division.is_index
    add_links(document, layout, division.in_main, base)
    document.media = find_media(layout, document.links, base)
    add_statements(document, root, layout, base, agent)
    if tree.tags("form"):
        document.forms = read_forms(tree, base.url)
    add_navigation(document, tree, base)
    document.wall = find_wall(document, tree, markup)
    document.is_shell = is_shell(document, layout)
    if not document.text and not document.is_shell:  # the margins are all that it has
        document.text, document.margins = document.margins, ""
    if extractor == "trafilatura" and not document.wall:
        document.text = _text_by_trafilatura(markup) or document.text
    return document


def _parse(markup: str) -> tuple[LexborHTMLParser, LexborNode]:
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    assert tree.root is not None  # the parser makes one for any input
    return tree, tree.root


def _add_noframes(layout: Layout) -> None:
    """A frameset's only words are those for browsers without frames, which the parser leaves as raw markup."""
    frames = [anchor for block in layout.blocks for anchor in block.anchors]
    inner = lay_out(_parse(layout.noted["noframes"][0].text())[1])
    layout.blocks = [*inner.blocks, Block("", inner.boxes[0], frames, 0, False)]
    layout.boxes = inner.boxes
    layout.boxes[0].end += 1


def _base_url(url: str, layout: Layout) -> str:
    reference = next((reference for node in layout.noted["base"] if (reference := node.attrs.get("href"))), None)
    return (reference and canonical(reference, url)) or url


def _text_by_trafilatura(markup: str) -> str:
    from trafilatura import extract

    lines = clean(extract(markup, include_comments=False) or "").splitlines()
    return "".join(f"{line}\n" if line.startswith("|") else f"{line}\n\n" for line in lines if line).strip()
