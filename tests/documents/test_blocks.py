"""A page's tree of blocks: its structure, its values, and the text that modern sites keep out of plain sight."""

import json
import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focused.core.blocks import Code, Figure, Formula, Heading, ItemList, Paragraph, Quote, Span, Table, plain_text
from focused.documents.html import tables
from tests.support.reading import PROSE, article, inset, reading, urls

ENGINE = "<script src=/app.js></script>"


def text_of(markup):
    return plain_text(inset(markup))


def grid(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_every_kind_of_block():
    assert inset(
        """<section id=kinds><h2>Kinds <a class=headerlink href=#kinds>¶</a></h2></section>
        <p>See <a href=atlas>the <b>new</b>
           atlas</a><br>or <code>ask()</code>
        <ol start=3><li>Fringing<ul><li>Young</ul><li>Barrier</ol><blockquote>Rings of coral</blockquote>
        <div class="highlight-python"><pre>\n\n  <span class=linenos>1</span>if a:\n\tb  \n</pre></div>
        <div class=math>\\[x^2\\]</div><figure><img src=a.jpg alt=Atoll></figure>"""
    ) == [
        Heading("Kinds", 2, "kinds"),
        Paragraph(
            "See the new atlas\nor ask()", [Span(4, 17, "link", "atlas"), Span(8, 11, "strong"), Span(21, 26, "code")]
        ),
        ItemList([[Paragraph("Fringing"), ItemList([[Paragraph("Young")]])], [Paragraph("Barrier")]], 3),
        Quote([Paragraph("Rings of coral")]),
        Code("  if a:\n\tb  ", "python"),
        Formula("x^2"),
        Figure("a.jpg", "Atoll"),
    ]


def test_a_figure_keeps_its_caption():
    caption = "The atoll from the air, with its lagoon."
    assert inset(f"<figure><img src=a.jpg><figcaption>{caption}</figcaption></figure>") == [
        Figure("a.jpg", "", caption)
    ]


def test_blocks_survive_the_way_back_from_a_child_process():
    blocks = inset("<p>See <a href=a>it</a><table><tr><th>a<th>b<tr><td rowspan=2>1<td>2<tr><td>3<tr><td>4<td></table>")
    copy = pickle.loads(pickle.dumps(blocks))
    assert copy == blocks
    assert copy[1].rows[1][0] is copy[1].rows[2][0]


def test_spans_put_each_value_under_its_heading():
    (table,) = inset(
        """<table><caption>Cover</caption><thead><tr><td rowspan=2>Sea<td colspan=2>Year<tr><td>1990<td>2020</thead>
        <tr><th rowspan=0>Red<td><span hidden>0040</span>40<td rowspan=2><b>31</b><tr hidden><td>1<td>2
        <tr><td style="display:none">7<td>38<tr><td colspan=2>none<tbody><tr><td>Dead<td>0<td>0</table>"""
    )
    assert (table.caption, table.header_rows) == ("Cover", 2)
    assert grid(table) == [
        *(["Sea", "Year", "Year"], ["Sea", "1990", "2020"], ["Red", "40", "31"], ["Red", "38", "31"]),
        *(["Red", "none", "none"], ["Dead", "0", "0"]),
    ]
    assert plain_text([table]).splitlines()[2:5] == ["Sea | Year", "Sea | 1990 | 2020", "Red | 40 | 31"]


def test_a_table_that_only_lays_out_the_page_is_no_table():
    blocks = inset(
        f"<table><tr><td><img src=a.gif width=9><td>Kelp</table><table><tr><td><h2>Tuna</h2><td>{PROSE}x</table>"
    )
    assert blocks == [Paragraph("Kelp"), Heading("Tuna", 2), Paragraph(f"{PROSE}x")]


def test_a_long_table_is_the_same_when_it_is_parsed_in_parts(monkeypatch):
    rows = "".join(f"<tr><td rowspan=2>{n}<td><a href=/{n}>a</a><!-- <tr> --><tr><td>b" for n in range(300))
    markup = article(f"<table><tr><th>Site<th>Count{rows}</table>")
    whole = reading(markup)
    monkeypatch.setattr(tables, "_PART", 500)
    assert len(tables.defer_rows(markup)[1]["0"]) > 20
    assert (reading(markup).blocks, urls(reading(markup))) == (whole.blocks, urls(whole))
    assert grid(next(block for block in whole.blocks if isinstance(block, Table)))[-1] == ["299", "b"]


def test_spans_cannot_multiply_a_small_page():
    (table,) = inset("<table>" + "<tr><td colspan=9999 rowspan=9999>a<td>b" * 3000 + "</table>")
    assert sum(map(len, table.rows)) < tables.MAX_SPANNED + 20_000


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (
            "10<sup>6</sup> and 10<sup>−3</sup> and 2<sup>n+1</sup> on the 1<sup>st</sup>",
            "10⁶ and 10⁻³ and 2^(n+1) on the 1st",
        ),
        ("40<sup><a href=#n>2</a></sup> or 41<sup>[3]</sup>", "40² or 41[3]"),
        ("CO<sub>2</sub> and 101<sub>2</sub>", "CO2 and 101₂"),
        ("by <del>13</del><ins>12</ins>%, for <s>$9</s>$7", "by 12%, for $7"),
        ('<span style="text-decoration: line-through">20</span>15', "15"),
        ("<span class=whole>19</span><span class=cents>99</span>", "19 99"),
        ("<span class=sr-only>$19.99</span><span aria-hidden=true>$20</span>", "$20"),
        ("<span class=initial>R</span><span class=rest>eefs</span> are lime&shy;stone", "Reefs are limestone"),
        (
            "so <math><msup><mn>10</mn><mn>6</mn></msup><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>",
            r"so 10^{6} + \frac{1}{2}",
        ),
        (
            "so <span class=katex><span class=katex-mathml><math><semantics><mn>2</mn>"
            "<annotation encoding=application/x-tex>2^x</annotation></semantics></math></span>"
            "<span class=katex-html aria-hidden=true>2x</span></span>",
            "so 2^x",
        ),
        ('so <span class=MathJax_Preview>a2</span><script type="math/tex">a^2</script>', "so a^2"),
    ],
)
def test_values_are_those_that_a_reader_sees(markup, shown):
    assert text_of(f"<p>The count was {markup} in the end.") == f"The count was {shown} in the end."


# Each form of markup around a number, with what a reader then sees: digits in the line, and a space for anything else.
FORMS = {
    **dict.fromkeys(("{}", "<b>{}</b>", "<span>{}</span>", "<!-- 77 -->{}", "<i><u>{}</u></i>", "<wbr>{}"), "{}"),
    **dict.fromkeys(("<span hidden>{}</span>", '<b style="display: none">{}</b>', "<template>{}</template>"), ""),
    **dict.fromkeys(("<script>{}</script>", "<span class=sr-only>{}</span>", "<div hidden>{}</div>"), ""),
    **dict.fromkeys(("<sup>{}</sup>", "<sub>{}</sub>", "<sup><a href=#n>{}</a></sup>", "<sup>{}.5</sup>"), " {} 5 "),
    **dict.fromkeys(("<del>{}</del>", "<s><b>{}</b></s>", "<input value={}>", "<svg><title>{}</title></svg>"), " "),
    **dict.fromkeys(("<br>{} ", "<div>{}</div>", "<img src=a.png alt=88>{} ", " {} ", "<ul><li>{}</ul>"), " {} "),
    **dict.fromkeys(("<table><tr><td>{}<td>6</table>", "<math><mfrac><mn>{}</mn><mn>6</mn></mfrac></math>"), " {} 6 "),
    "<button>{}</button>": " {} ",
    "<pre>{}<br>6</pre>": " {} 6 ",
}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(sorted(FORMS)), st.integers(10, 999)), min_size=2, max_size=8))
def test_every_number_in_the_text_is_one_that_its_reader_sees(parts):
    markup = "".join(form.format(number) for form, number in parts)
    seen = re.findall(r"\d+", "".join(FORMS[form].format(number) for form, number in parts))
    document = reading(f"<h1>Reefs</h1><div>The count was {markup} in the end.</div>")
    numbers = re.findall(r"[0-9]+", document.text)
    assert set(numbers) <= set(seen)
    if not re.search("<su[bp]|<button|<s>|<del", markup):
        assert numbers == seen


def test_questions_are_headings_and_closed_panels_are_text():
    answer = "They spawn in the nights after the full moon, all at once."
    assert inset(
        f"""<h2><a class=toc-backref href=#id1>Why?</a></h2><p>{answer}
        <h3><button aria-controls=a>When?</button></h3><div id=a hidden><p>{answer}</div>
        <div class=faq-item><button>Where?</button><div class=hidden><p>{answer}</div></div>
        <details><summary>How?</summary>{answer}</details><div role=tabpanel hidden><p>{answer}</div>
        <div hidden><p>Your basket holds 12 items. <a href=/basket>Pay</a></div>
        <p style="display: none">12<p><button>Print</button>"""
    ) == [
        *(Heading("Why?", 2, "id1"), Paragraph(answer), Heading("When?", 3), Paragraph(answer)),
        *(Heading("Where?", 4), Paragraph(answer), Heading("How?", 4), Paragraph(answer), Paragraph(answer)),
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('10<span style="font-size:8pt; vertical-align: super">3</span>', "10³"),
        ("10<span class=superscript>6</span> or 101<span class=subscript>2</span>", "10⁶ or 101₂"),
        ("4<span role=tooltip>7 in 2019</span><span class=tooltiptext>8</span>", "4"),
        ('<span class="d-none d-md-inline">1,200</span><span class="d-md-none">1.2k</span>', "1,200"),
        ('<span class="lg:hidden">1.2k</span><span class="visible-xs visible-lg">1,200</span>', "1,200"),
    ],
)
def test_styles_and_classes_leave_the_figures_that_a_wide_screen_shows(markup, text):
    assert text_of(f"<p>The divers counted {markup} fish.</p>") == f"The divers counted {text} fish."


@pytest.mark.parametrize(
    "markup",
    [
        "<div role=table><div role=rowgroup><div role=row><span role=columnheader>Reef</span>"
        "<span role=columnheader>Alive</span></div></div><div role=row><div role=cell>12</div><div role=cell>Yes</div>"
        "</div><div role=row><span role=rowheader>34</span><span role=cell>No</span></div></div>",
        "<table><thead><tr><th>Reef<th>Alive<tfoot><tr><td>34<td>No<tbody><tr><td>12<td>Yes</table>",
        "<table><tr><th>Reef<th>Alive<tr><td><b class=tablesaw-cell-label>Reef</b>12<td><img src=tick.png alt=Yes>"
        "<tr><td>34<td><svg></svg><span class=sr-only>No</span></table>",
    ],
    ids=["roles", "footer first", "icons and labels for phones"],
)
def test_a_table_is_read_as_it_is_shown(markup):
    (table,) = inset(markup)
    assert (grid(table), table.header_rows) == ([["Reef", "Alive"], ["12", "Yes"], ["34", "No"]], 1)


@pytest.mark.parametrize(
    "markup",
    [
        '<a data-toggle=collapse href="#one">Do corals eat?</a><div id=one class=collapse><p>{}</p></div>',
        '<h2>Do corals eat?</h2><div x-show=open style="display: none"><p>{}</p></div>',
        '<h2>Do corals eat?</h2><aside class="admonition note"><p>{}</p></aside>',
    ],
)
def test_folded_answers_and_notes_within_a_text_are_read(markup):
    answer = "They catch plankton at night, with their tentacles."
    assert [(type(block), block.text) for block in inset(markup.format(answer))] == [
        (Heading, "Do corals eat?"),
        (Paragraph, answer),
    ]


def test_hidden_links_are_followed_but_are_not_content():
    (link,) = reading(f"<p>{PROSE}<span hidden><a href=/more>More</a></span>").links
    assert (link.anchor, link.in_main) == ("More", False)


def test_streamed_sections_take_the_place_of_their_placeholders():
    slot = '<!--$?--><template id="B:0"></template><p>Loading</p><!--/$-->'
    late = (
        '<div hidden id="S:0"><h2>Kelp</h2><template id="P:1"></template></div>'
        f'<div hidden id="S:1"><p>{PROSE}x</p></div><script>$RS("S:1","P:1");$RC("B:0","S:0")</script>'
    )
    assert reading(article(slot) + late).blocks[2:-1] == [Heading("Kelp", 2), Paragraph(f"{PROSE}x")]


def test_a_shadow_tree_is_read_with_its_slots_filled():
    shadow = f"<template shadowrootmode=open><h2><slot name=t>Untitled</slot></h2><p>{PROSE} <slot></slot></template>"
    blocks = inset(f"<reef-card>{shadow * 2}Truly.<span slot=t>Kelp</span></reef-card>")
    assert blocks == [Heading("Kelp", 2), Paragraph(f"{PROSE} Truly.")]


def test_a_frame_that_is_left_open_for_browsers_without_scripts_does_not_swallow_the_page():
    assert reading(f'<body><noscript><iframe src="/count"/></noscript><p>{PROSE}').text == PROSE


@pytest.mark.parametrize(
    "name", ["so-panel widget", "elementor-widget-container", "social-behaviour", "related-species"]
)
def test_a_section_of_an_article_is_text_whatever_its_name(name):
    assert text_of(f'<div class="{name}"><h2>Kelp</h2><p>{PROSE}x</div>') == f"Kelp\n\n{PROSE}x"


@pytest.mark.parametrize(
    "ending",
    [
        "<div role=tablist><button role=tab>One</button></div><div role=tabpanel hidden><p>Kelp grows fast.</div>",
        "<ul class='nav nav-tabs'><li><a href=#a>More</a></ul><div id=a style=display:none><p>Kelp grows fast.</div>",
        "<div class=elementor-widget><p>Kelp grows fast.</div>",
        "<table><tr><th>Plant<th>Sites" + "<tr><td><a href=/k>Kelp</a><td>4" * 5 + "</table>",
    ],
)
def test_the_end_of_an_article_is_kept(ending):
    assert "Kelp" in reading(article("").replace("</article>", f"{ending}</article>")).text


def test_a_short_first_sentence_is_kept():
    assert reading(f"<title>Reefs</title><div id=app><p>Kelp.<p>{PROSE}<p>{PROSE} Again.").text.startswith("Kelp.")


RICH_TEXT = [{"_type": "block", "children": [{"_type": "span", "text": part} for part in (PROSE[:9], PROSE[9:])]}]


@pytest.mark.parametrize(
    ("script", "data"),
    [
        ('<script type="application/ld+json">{}', {"@graph": [{"@type": "NewsArticle", "articleBody": PROSE}]}),
        ('<script id=__NEXT_DATA__ type="application/json">{}', {"props": {"post": {"content": f"<p>{PROSE}</p>"}}}),
        ('<script id=__NUXT_DATA__ type="application/json">{}', [{"body": 1}, f"<p>{PROSE}</p>"]),
        ("<script>window.__INITIAL_STATE__ = {};start()", {"page": {"body": RICH_TEXT}}),
        ("<script>window.__STATE__ = JSON.parse({})", json.dumps({"post": {"content": PROSE}})),
        ("<div data-page='{}'></div><script>", {"props": {"post": {"body": PROSE}}}),
        ('<script type="application/ld+json">{}', {"@type": "Dataset", "description": PROSE}),
    ],
)
def test_a_body_that_stands_only_in_data_is_read(script, data):
    document = reading(f"<div id=root><h1>Reefs</h1></div>{script.format(json.dumps(data))}</script>{ENGINE}")
    assert (document.text, document.is_shell) == (f"Reefs\n\n{PROSE}", False)


@pytest.mark.parametrize(
    ("kind", "data"),
    [("ld+json", {"articleBody": PROSE, "isAccessibleForFree": False}), ("json", {"posts": [{"body": PROSE}] * 2})],
)
def test_a_paid_body_or_another_pages_is_not_taken(kind, data):
    document = reading(f'<div id=root></div><script type="application/{kind}">{json.dumps(data)}</script>{ENGINE}')
    assert (document.text, document.is_shell) == ("", True)


def test_questions_and_answers_that_stand_only_in_data_are_read():
    data = {"@type": "FAQPage", "mainEntity": [{"name": "What are reefs?", "acceptedAnswer": {"text": PROSE}}]}
    document = reading(f'<div id=root></div><script type="application/ld+json">{json.dumps(data)}</script>{ENGINE}')
    assert document.blocks == [Heading("What are reefs?", 2), Paragraph(PROSE)]


def test_a_plea_for_javascript_is_no_text():
    assert reading(f"<noscript>You need to enable JavaScript.</noscript><div id=root></div>{ENGINE}").text == ""
