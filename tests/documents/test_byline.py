import json

import pytest

from focused.documents.dates import first_date
from tests.support.reading import PROSE, reading


@pytest.mark.parametrize(
    ("written", "day"),
    [
        *(
            (form, "2024-03-05")
            for form in ("2024-03-05T23:00:00-08:00", "D:20240305120000", "5.3.2024", "2024年3月5日")
        ),
        *(
            (form, "2024-03-05")
            for form in ("March 5th, 2024", "Tue, 05 Mar 2024 10:00", "5. März 2024", "5 de marzo de 2024")
        ),
        *((form, None) for form in ("1970-01-01T00:00:00Z", "0001-01-01", "2024-02-30", "03/05/2024", "5 reefs 2024")),
        ("25/03/2024", "2024-03-25"),
        ("1709640000000", "2024-03-05"),
        ("2099-12-31", None),
    ],
)
def test_dates_as_they_are_written(written, day):
    assert first_date([written]) == day


@pytest.mark.parametrize(
    ("byline", "published", "modified", "author"),
    [
        ("By Ana Lima | March 5, 2024 | Updated 6 May 2025", "2024-03-05", "2025-05-06", "Ana Lima"),
        ("<a rel=author href=/ana>ana</a> <time datetime=2024-03-05>last year</time>", "2024-03-05", None, "ana"),
        ("<time itemprop=dateModified datetime=2025-05-06>6 May 2025</time>", None, "2025-05-06", None),
        ("Last updated on <time datetime=2025-05-06>Tuesday</time>", None, "2025-05-06", None),
        ("The reef was first mapped on 5 March 1824, by a ship's surgeon.", None, None, None),
    ],
)
def test_the_line_under_the_headline(byline, published, modified, author):
    document = reading(f"<h1>Reefs</h1><p>{byline}<p>{PROSE}")
    assert (document.published, document.modified, document.author) == (published, modified, author)


def test_what_the_page_states_goes_first():
    graph = [
        {"@type": "WebPage", "datePublished": "2020-01-02"},
        {"headline": "Reefs", "datePublished": "2024-03-05", "dateModified": "1970-01-01", "author": {"@id": "#a"}},
        {"@id": "#a", "name": "Ana Lima"},
    ]
    document = reading(
        f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
        '<meta name=description content=" How reefs\ngrow"><meta property=article:modified_time content=2025-05-06>'
        "<h1>Reefs 珊瑚</h1><p>By Rui Sá, 7 June 2026"
    )
    assert (document.published, document.modified, document.author) == ("2024-03-05", "2025-05-06", "Ana Lima")
    assert (document.description, document.word_count) == ("How reefs grow", 9)


def test_an_index_of_links_is_told_from_content():
    links = "".join(f"<li><a href=/{n}>The reefs of sea {n}</a>" for n in range(12))
    assert reading(f"<h1>Contents</h1><ul>{links}</ul>").is_index
    assert not reading(f"<nav><ul>{links}</ul></nav><h1>Reefs</h1><p>{PROSE}").is_index
