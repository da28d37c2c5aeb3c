"""Reads an HTML page."""

from html import escape

from w3lib.encoding import html_to_unicode

from focused.core.blocks import Heading, plain_text
from focused.core.document import Document
from focused.core.urls import canonical
from focused.documents.html.byline import add_byline
from focused.documents.html.embedded import Thing, embedded_body, linked_data
from focused.documents.html.forms import read_forms
from focused.documents.html.head import add_statements, description_of, meta_tags, summary_of, title_of
from focused.documents.html.inline import Run
from focused.documents.html.layout import Layout, Segment
from focused.documents.html.links import Base, add_links
from focused.documents.html.main_text import divide
from focused.documents.html.media import find_media
from focused.documents.html.navigation import add_navigation
from focused.documents.html.shells import is_placeholder, is_shell
from focused.documents.html.tree import blocks_of
from focused.documents.html.walk import lay_out
from focused.documents.html.walls import find_wall
from focused.documents.kinds import HTML
from focused.documents.text import clean

STUB = 600  # characters; a page with less main text may hold its real body in its scripts' data


def read_page(url: str, body: bytes, content_type: str, agent: str, extractor: str) -> Document:
    codec, markup = html_to_unicode(content_type, body, url=url)
    tree, layout = lay_out(markup)
    if layout.noted["noframes"] and not any(segment.text for segment in layout.segments):
        _add_noframes(layout)
    base, meta, things = Base(_base_url(url, layout), codec), meta_tags(layout), linked_data(layout)
    document = Document(url, HTML, title_of(layout, meta), encoding=codec, base=base.url)
    document.description = description_of(meta) or None
    division = divide(layout, summary_of(layout, meta))
    document.blocks, document.is_index = blocks_of(layout, division.kept), division.is_index
    document.text = plain_text(document.blocks)
    document.margins = _margins(layout, division.kept)
    add_links(document, layout, division.in_main, base)
    document.media = find_media(layout, document.links, base)
    add_statements(document, layout, meta, things, base, agent)
    add_byline(document, layout, division.kept, meta, things)
    if tree.tags("form"):
        document.forms = read_forms(tree, base.url)
    add_navigation(document, tree, base)
    if len(document.text) < STUB:
        _use_embedded_body(document, layout, things, base)
    document.wall = find_wall(document, tree, markup)
    document.is_shell = is_shell(document, layout)
    if document.is_shell and is_placeholder(document.text):
        document.blocks, document.text, document.margins = [], "", f"{document.text}\n\n{document.margins}"
    elif not document.text and not document.is_shell:  # the margins are all that it has
        document.blocks = blocks_of(layout, [True] * len(layout.segments))
        document.text, document.margins = plain_text(document.blocks), ""
    if extractor == "trafilatura" and not document.wall:
        _use_trafilatura(document, markup)
    return document


def _add_noframes(layout: Layout) -> None:
    """A frameset's only words are those for browsers without frames, which the parser leaves as raw markup."""
    frames = Run()
    frames.anchors = [anchor for segment in layout.segments for anchor in segment.run.anchors]
    inner = lay_out(layout.noted["noframes"][0].text())[1]
    layout.segments = [*inner.segments, Segment("", inner.boxes[0], frames)]
    layout.boxes = inner.boxes
    layout.boxes[0].end += 1


def _base_url(url: str, layout: Layout) -> str:
    reference = next((reference for node in layout.noted["base"] if (reference := node.attrs.get("href"))), None)
    return (reference and canonical(reference, url)) or url


def _margins(layout: Layout, kept: list[bool]) -> str:
    pieces: list[str] = []
    for segment, is_kept in zip(layout.segments, kept, strict=True):
        if segment.text and not is_kept:
            pieces += ("\n" if segment.runs_on else "\n\n", segment.text)
    return "".join(pieces[1:])


def _use_embedded_body(document: Document, layout: Layout, things: list[Thing], base: Base) -> None:
    """Reads the body that the page's scripts would have shown, if it says much more than the page does."""
    if not (markup := embedded_body(layout, things)):
        return
    headline = next((block.text for block in document.blocks if isinstance(block, Heading)), "")
    inner = lay_out(f"<h1>{escape(headline)}</h1>{clean(markup)}" if "<h1" not in markup else clean(markup))[1]
    everything = [True] * len(inner.segments)
    blocks = blocks_of(inner, everything)
    if len(text := plain_text(blocks)) > max(2 * len(document.text), 200) and text[-100:] not in document.margins:
        document.blocks, document.text, document.is_index = blocks, text, False
        shown = document.links
        add_links(document, inner, everything, base)
        document.links = list({link.url: link for link in shown + document.links}.values())


def _use_trafilatura(document: Document, markup: str) -> None:
    """trafilatura chooses the main text, and its HTML is read like any other."""
    from trafilatura import extract

    if chosen := extract(markup, include_comments=False, include_formatting=True, output_format="html"):
        layout = lay_out(chosen)[1]
        document.blocks = blocks_of(layout, [True] * len(layout.segments)) or document.blocks
        document.text = plain_text(document.blocks)
