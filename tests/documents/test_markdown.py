"""Markdown and chunks, checked by rendering them with a CommonMark parser."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from focused.core.blocks import Cell, Code, Heading, ItemList, Paragraph, Quote, Span, Table, plain_text, walk
from focused.core.document import Document
from focused.documents.chunks import chunks
from focused.documents.markdown import markdown
from tests.support.reading import PROSE, URL, inset

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def document_of(*blocks):
    return Document(URL, "text/html", blocks=list(blocks))


def rendered(text):
    return LexborHTMLParser(PARSER.render(text))


def test_a_page_as_markdown():
    blocks = inset(
        """<h2>Call task_done() on __init__</h2>
        <p>See <a href="../a (1)#x"><code>get()</code></a>, <a href="javascript:go()">not this</a>, <b>2 * 3</b> for
        <del>13</del>12 &lt;b&gt; at <span class=math>\\(x_1\\)</span><br>1. Not a list
        <ol><li>Run<pre><code class=language-sh>a ``` b</code></pre><li>Stop</ol><blockquote>Rings of coral</blockquote>
        <table><tr><th>Sea<th colspan=2>a|b<tr><td rowspan=2>Red<td colspan=2>5<tr><td>6<td>7</table>
        <img src=/a.png alt="An [old] map">"""
    )
    assert markdown(document_of(*blocks)).split("\n") == [
        *(r"## Call task_done() on \_\_init\_\_", ""),
        r"See [`get()`](http://example.org/a%20%281%29#x), not this, **2 * 3** for ~~13~~ 12 \<b> at $x_1$  ",
        *(r"1\. Not a list", "", "1. Run", "", "   ````sh", "   a ``` b", "   ````", "", "2. Stop", ""),
        *("> Rings of coral", "", r"| Sea | a\|b | a\|b |", "| --- | --- | --- |", "| Red | 5 |  |", "| Red | 6 | 7 |"),
        *("", r"![An \[old\] map](http://example.org/a.png)"),
    ]


PIECES = [*"*_`[]()<>#|\\!&~-+=.:1aé ", "**", "```", "&amp;", "<b>", "1. ", "---", " a ", "http://a.b"]
LINES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(
    lambda each: " ".join("".join(each).split()) or "a"
)


@st.composite
def marked(draw):
    text, spans, place = draw(LINES), [], 0
    while place < len(text) and draw(st.booleans()):
        start = draw(st.integers(place, len(text) - 1))
        place = draw(st.integers(start + 1, len(text)))
        if text[start] != " " != text[place - 1]:
            kinds = draw(st.lists(st.sampled_from(["link", "strong", "emphasis", "code"]), min_size=1, max_size=2))
            spans += [Span(start, place, kind, "/x") for kind in kinds]
    return text, spans


CELLS = marked().map(lambda each: Cell(each[0], spans=each[1]))
LEAVES = st.one_of(
    marked().map(lambda each: Paragraph(*each)),
    st.lists(LINES, min_size=2, max_size=3).map(lambda lines: Paragraph("\n".join(lines))),
    marked().map(lambda each: Heading(each[0], 2, spans=each[1])),
    st.lists(st.sampled_from([*PIECES, "\n", "\t", "  "]), max_size=12).map(lambda each: Code(f"x{''.join(each)}y")),
    st.builds(Table, st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=2, max_size=4), st.integers(0, 1)),
)
BLOCKS = st.recursive(
    st.lists(LEAVES, min_size=1, max_size=3),
    lambda inner: st.lists(
        st.builds(Quote, inner) | st.builds(ItemList, st.lists(inner, min_size=1, max_size=3), st.none() | st.just(9)),
        min_size=1,
        max_size=2,
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(BLOCKS)
def test_markdown_renders_back_to_the_same_text(blocks):
    page, flat = rendered(markdown(document_of(*blocks))), list(walk(blocks))
    cells = [cell.text for table in flat if isinstance(table, Table) for row in table.rows for cell in row]
    assert [node.text() for node in page.css("h2")] == [each.text for each in flat if isinstance(each, Heading)]
    assert [node.text() for node in page.css("pre")] == [f"{each.text}\n" for each in flat if isinstance(each, Code)]
    assert [node.text() for node in page.css("th, td") if node.text()] == cells
    assert page.text().replace("|", " ").split() == plain_text(blocks).replace("|", " ").split()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(BLOCKS, min_size=2, max_size=4), st.integers(100, 300))
def test_chunks_fit_and_have_ids_of_their_own(parts, size):
    blocks = [Paragraph(f"{PROSE} Last.", [Span(0, 200, "link", "/x")]), *(block for part in parts for block in part)]
    found = chunks(document_of(*blocks), size)
    assert all(0 < len(chunk.text) <= size for chunk in found)
    assert len({chunk.id for chunk in found}) == len(found)
    assert " ".join(rendered(chunk.text).text() for chunk in found).split()[: len(PROSE.split())] == PROSE.split()


def test_chunks_follow_the_headings_and_keep_their_ids():
    blocks = [Heading("Reefs"), Heading("Kinds", 2, "all kinds"), Paragraph("Three."), Heading("Atolls", 3)]
    blocks += [Paragraph("Rings."), Heading("Threats", 2, "threats"), Paragraph("Heat.")]
    found = chunks(document_of(*blocks))
    assert [(chunk.url, chunk.headings, chunk.text) for chunk in found] == [
        (f"{URL}#all%20kinds", ("Reefs", "Kinds"), "# Reefs\n\n## Kinds\n\nThree."),
        (f"{URL}#all%20kinds", ("Reefs", "Kinds", "Atolls"), "### Atolls\n\nRings."),
        (f"{URL}#threats", ("Reefs", "Threats"), "## Threats\n\nHeat."),
    ]
    changed = chunks(document_of(*blocks[:3], Paragraph("Or four."), *blocks[3:]))
    assert [old.id == new.id for old, new in zip(found, changed, strict=True)] == [False, True, True]


def test_a_long_table_repeats_its_header_and_code_is_cut_between_lines():
    rows = [[Cell("Sea"), Cell("Cover")], *([Cell(f"Sea {n}"), Cell(f"{n}%")] for n in range(40))]
    code, short = "\n".join(f"    step({n})" for n in range(50)), "\n".join(["whole()"] * 20)
    found = chunks(document_of(Heading("Reefs"), Table(rows, 1), Code(code, "py"), Code(short)), 200)
    pages = [rendered(chunk.text) for chunk in found]
    assert found[0].text.startswith("# Reefs\n\n| Sea | Cover |")
    assert {tuple(node.text() for node in page.css("th")) for page in pages if page.css("td")} == {("Sea", "Cover")}
    assert [node.text() for page in pages for node in page.css("td")] == [cell.text for row in rows[1:] for cell in row]
    *parts, last = [node.text() for page in pages for node in page.css("pre")]
    assert ("".join(parts), last) == (f"{code}\n", f"{short}\n")
