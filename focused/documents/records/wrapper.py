"""Wrapper induction: learns from a few pages of a list what its records look like, and then splits all its pages.

A record begins at an element of some shape, in some place, and takes the siblings that follow it up to the next such
element. That covers rows, cards, and headings with loose text under them. Of all shapes that repeat, the one whose runs
hold the most named values wins.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import NamedTuple, Self

from focused.core.document import Link
from focused.core.urls import canonical, host_of, site_of
from focused.documents.paging import is_pager_text, stays_in_list
from focused.documents.records.elements import HEADINGS, Element
from focused.documents.records.fields import FieldValue, Run, fields_of, learn_labels, values_in

MAX_FIELDS = 100  # of a record
_PLACE = 2  # ancestors whose shapes say where a record stands
_SCORED = 20  # runs of each shape, which stand for the others
_RICH = 8  # further fields do not make a run more like a record
_SHORT = 60  # characters; a few unnamed values that are this short are fields, and longer ones prose
_LEAST_SCORE = 0.25  # that of two plain links
_IN_MARGIN = 0.05  # what a run in a menu or a footer counts

Start = tuple[str, ...]  # the shapes of a record's ancestors and of its first element


class ListedRecord(NamedTuple):
    fields: dict[str, str]
    url: str | None  # of its own page


@dataclass(frozen=True)
class ListWrapper:
    start: Start
    parts: frozenset[str]  # the shapes of the further siblings that belong to a record
    labels: frozenset[str]
    buttons: frozenset[str]  # the texts of links that every record has, such as "Details"

    @classmethod
    def learn(cls, pages: Sequence[Element]) -> Self | None:
        """None if nothing repeats."""
        labels = learn_labels(pages)
        found: dict[Start, list[list[Run]]] = defaultdict(lambda: [[] for _ in pages])
        margins: set[Start] = set()
        for number, page in enumerate(pages):
            for start, runs, in_margin in _repeats(page):
                found[start][number] += runs
                margins |= {start} if in_margin else set()
        best, most = None, _LEAST_SCORE
        for start, by_page in found.items():
            if max(map(len, by_page)) < 2 or len(runs := _varying(by_page)) < 2:
                continue
            shapes = Counter(shape for run in runs for shape in {_shape(part) for part in run[1:]})
            parts = frozenset(shape for shape, count in shapes.items() if count >= max(2, 0.3 * len(runs)))
            sample = [values_in(_trimmed(run, parts), labels) for run in runs[:: len(runs) // _SCORED + 1]]
            score = fmean(map(_likeness, sample)) * len(runs) * _wholeness(by_page, parts)
            score *= _IN_MARGIN if start in margins else 1
            if score > most * 1.02:  # on a tie the outer element wins, which comes first
                links = Counter(text for values in sample for text in {value.text for value in values if value.is_link})
                buttons = frozenset(text for text, count in links.items() if count == len(sample) > 2)
                best, most = cls(start, parts, labels, buttons), score
        return best

    def split(self, page: Element, url: str) -> list[ListedRecord]:
        runs = [_trimmed(run, self.parts) for start, runs, _ in _repeats(page) if start == self.start for run in runs]
        base = next(
            (e.attributes["href"] for e in page.descendants() if e.tag == "base" and "href" in e.attributes), url
        )
        links = [_own_links(run, canonical(base, url) or url, url) for run in runs]
        shared = Counter(link for each in links for link in each)
        records = []
        for run, own in zip(runs, links, strict=True):
            values = [value for value in values_in(run, self.labels) if value.text not in self.buttons]
            is_pager = any(value.is_link for value in values) and all(
                is_pager_text(v.text.strip("…. ") or "1") for v in values
            )
            if not is_pager and (fields := fields_of(values[:MAX_FIELDS])):
                records.append(ListedRecord(fields, next((link for link in own if shared[link] == 1), None)))
        return records


@dataclass(frozen=True)
class DetailWrapper:
    """Reads the page of one record."""

    labels: frozenset[str]
    template: frozenset[str]  # the unlabelled texts that stand on every such page

    @classmethod
    def learn(cls, pages: Sequence[Element]) -> Self:
        labels = learn_labels(pages)
        texts = [
            {value.text for value in values_in([_content(page)], labels) if not value.is_labelled} for page in pages
        ]
        return cls(labels, frozenset(set.intersection(*texts) if len(texts) > 1 else ()))

    def fields(self, page: Element) -> dict[str, str]:
        values = values_in([_content(page)], self.labels)
        own = [v for v in values if v.is_labelled or not (v.text in self.template or (v.is_link and not v.name))]
        prose = "\n\n".join(value.text for value in own if not value.name)
        return fields_of([value for value in own if value.name][:MAX_FIELDS]) | ({"text": prose} if prose else {})


def _content(element: Element) -> Element:
    """A copy without menus and footers."""
    children = [
        c if isinstance(c, str) else _content(c) for c in element.children if isinstance(c, str) or not c.is_margin
    ]
    attributes = {} if len(element.text) > 300 and len(element.elements) > 2 else element.attributes
    return Element(element.tag, attributes, children, element.column)


def _repeats(element: Element, place: Start = (), in_margin: bool = False) -> Iterator[tuple[Start, list[Run], bool]]:
    """For each shape among an element's children, the runs that begin with it. The outer elements come first."""
    place, in_margin = (*place, element.shape)[-_PLACE:], in_margin or element.is_margin
    parts = [part for part in element.children if (part.strip() if isinstance(part, str) else part.tag != "hr")]
    starts: dict[str, list[int]] = defaultdict(list)
    for at, part in enumerate(parts):
        if isinstance(part, Element) and part.text:
            starts[part.shape].append(at)
            if part.tag == "dt":  # one list may hold the terms of many records, each beginning with the same
                starts[f"dt {part.text}"].append(at)
    for shape, places in starts.items():
        yield (*place, shape), [parts[a:b] for a, b in zip(places, [*places[1:], len(parts)], strict=True)], in_margin
    for child in element.elements:
        yield from _repeats(child, place, in_margin)


def _varying(by_page: list[list[Run]]) -> list[Run]:
    """All runs but those that stand on every page, which belong to the site's template."""
    texts = [set(map(_text, runs)) for runs in by_page]
    constant = set.intersection(*texts) if len(texts) > 1 else set()
    return [run for runs in by_page for run in runs if _text(run) not in constant]


def _wholeness(by_page: list[list[Run]], parts: frozenset[str]) -> float:
    """Runs that begin in the middle of each record look as good as the records, but a page's last one is cut short."""
    lengths = [[len(_trimmed(run, parts)) for run in runs] for runs in by_page if runs]
    return min(fmean(each[-1] for each in lengths) / fmean(map(fmean, lengths)), 1)


def _trimmed(run: Run, parts: frozenset[str]) -> Run:
    return [run[0], *(part for part in run[1:] if _shape(part) in parts)]


def _likeness(values: list[FieldValue]) -> float:
    """How much a run is like a record. A lone value is one only if it is a link, and a short one hardly."""
    unnamed = sum(not (value.name or value.is_link) and len(value.text) < _SHORT for value in values)
    kinds = len({value.name or value.is_link for value in values}) + (2 < unnamed <= _RICH)
    if kinds < 2 and not any(value.is_link or value.name == "title" for value in values):
        return 0
    length = sum(len(value.text) for value in values)
    return (min(kinds, _RICH) - 0.7) * sqrt(min(length / (10 * kinds + 20), 1))


def _own_links(run: Run, base: str, page_url: str) -> list[str]:
    """Those that may lead to the record's page, with any in its heading first."""
    elements = [each for part in run if isinstance(part, Element) for each in (part, *part.descendants())]
    headed = [inner for each in elements if each.tag in HEADINGS for inner in each.descendants()]
    anchors = (each for each in headed + elements if each.tag == "a" and each.attributes.get("href", "#")[:1] != "#")
    links = (Link(url, each.text) for each in anchors if (url := canonical(each.attributes["href"], base)))
    site = site_of(host_of(page_url))
    own = (link.url for link in links if not stays_in_list(link, page_url) or len(elements) > 2)
    return sorted(dict.fromkeys(own), key=lambda url: site_of(host_of(url)) != site)


def _shape(part: Element | str) -> str:
    return "" if isinstance(part, str) else part.shape


def _text(run: Run) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in run[:20])
