"""The records of surfaced databases and of paged lists, each once, joined with their own pages."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from statistics import fmean

from w3lib.encoding import html_to_unicode

from focused.core.urls import host_of
from focused.documents import kinds
from focused.documents.paging import Lists, record_name
from focused.documents.parallel import parallel_pairs
from focused.documents.records import wrapper
from focused.documents.records.elements import Element
from focused.documents.records.parsing import parse
from focused.documents.records.wrapper import DetailWrapper, ListWrapper
from focused.reports.sources import Row, form_id, id_of, latest_version, rejected_urls
from focused.storage import forms
from focused.storage.history import Version
from focused.storage.reader import CrawlFolder
from focused.storage.warc import read_reply, timestamp
from focused.storage.writer import FORMS, Store, json_line

logger = logging.getLogger(__name__)

SAMPLE = 10  # pages from which a list's structure is learnt
SAMPLE_TEXT = 500_000  # characters; fewer pages will do if they are long


@dataclass
class Record:
    id: str
    fields: dict[str, str]
    url: str | None  # of its own page
    source: str  # the page of the list on which it first stood
    query: str | None
    form_id: str | None
    relevance: float | None  # its database's, or its list's
    fetched_at: str


@dataclass
class _List:
    name: str
    pages: list[tuple[str, str | None]]  # URLs, with their queries
    relevance: float | None
    form: Row | None = None


def records_of(folder: CrawlFolder, form: str | None = None) -> Iterator[Record]:
    """Those of the form with this id, or of all forms and paged lists."""
    lists = [each for _, each in _databases(folder) if form in (None, each.name)]
    seen, rejected = set[str](), rejected_urls(folder)
    for each in lists if form else chain(lists, _paged_lists(folder)):
        wanted = (record for record in _sightings(folder, each) if rejected.isdisjoint((record.url, record.source)))
        yield from _with_details(folder, _unseen(wanted, seen))


def survey_forms(store: Store) -> None:
    """Gives each queried form's line of `forms.jsonl` its queries, its records and its coverage."""
    lines = {}
    with CrawlFolder(store.folder) as folder:
        for key, database in _databases(folder):
            results: dict[str | None, list[str]] = {query: [] for _, query in database.pages}
            for record in _sightings(folder, database):
                results[record.query].append(record.id)
            found = set(chain(*results.values()))
            figures = {"queries": len(results), "records": len(found), "coverage": coverage([*results.values()])}
            line = json_line((database.form or {}) | figures)
            lines[forms.replace_form(store.db, key, line)] = line
        if lines:
            store.files.rewrite(FORMS, [lines.get(line, line) for line in map(json_line, folder.forms())])
    store.commit()


def coverage(results: list[list[str]]) -> float | None:
    """The share of a database that was reached, roughly, from the records that each query listed in turn.

    It is Good and Turing's estimate: the chance that a listed record was also listed by another query. Databases
    list the same records first again and again, so only the last quarter of each list counts. The latest queries
    count more, since they show what is left.
    """
    if len(results := [each for each in results if each]) < 2:
        return None
    counts = Counter(record for each in results for record in set(each))

    def recaptured(lists: list[list[str]]) -> float:
        return fmean(counts[record] > 1 for each in lists for record in each[len(each) * 3 // 4 :])

    return round((recaptured(results) + recaptured(results[-max(1, len(results) * 3 // 10) :])) / 2, 2)


def _databases(folder: CrawlFolder) -> Iterator[tuple[int, _List]]:
    for key, form in forms.surfaced_forms(folder.db):
        yield key, _List(form_id(form), [*forms.result_pages(folder.db, key)], form.get("relevance"), form)


def _paged_lists(folder: CrawlFolder) -> Iterator[_List]:
    """Those of which a page was kept, or led to a page that was."""
    lists = Lists()
    later = {name for page in forms.other_pages(folder.db) if (name := lists.name(*page)) != page[0].rstrip("/")}
    pages: dict[str, dict[str, None]] = defaultdict(dict)
    for page in forms.other_pages(folder.db):
        if (name := lists.name(*page)) in later:
            pages[name][page[0]] = None
    best = forms.best_kept(folder.db, chain(*pages.values()))
    for name, urls in pages.items():
        if len(urls) > 1 and (kept := [best[url] for url in urls if url in best]):
            yield _List(name, [(url, None) for url in urls], round(max(kept), 4))


def _sightings(folder: CrawlFolder, listed: _List) -> Iterator[Record]:
    """Every record on every page, with its repeats."""
    pages = [(version, query) for url, query in listed.pages if (version := latest_version(folder, url))]
    if missing := len(listed.pages) - len(pages):
        logger.warning(
            "%s pages of a list at %s are not in the crawl's WARC files", missing, host_of(listed.pages[0][0])
        )
    spread = dict.fromkeys(pages[:2] + pages[:: len(pages) // (SAMPLE - 2) + 1])
    if not (learnt := ListWrapper.learn(_sample(version for version, _ in spread))):
        return
    names = {field["name"] for field in listed.form["fields"]} if listed.form else set()
    jobs = (((version, query), version) for version, query in pages)
    for (version, query), records in parallel_pairs(partial(_split, learnt), jobs, total=len(pages)):
        for fields, url in records:
            name = record_name(url, names) if url else f"x://{host_of(version.url)} {_without_position(fields)}"
            source = (version.url, query, listed.name if listed.form else None, listed.relevance)
            yield Record(id_of("r", name), fields, url, *source, timestamp(version.fetched_at))


def _unseen(records: Iterator[Record], seen: set[str]) -> Iterator[Record]:
    for record in records:
        if record.id not in seen:
            seen.add(record.id)
            yield record


def _without_position(fields: dict[str, str]) -> list[tuple[str, str]]:
    """A record's number in one list of results is not part of it."""
    return [
        pair for pair in fields.items() if pair[0].lower().rstrip(".") not in ("#", "no", "nr", "sl", "sl. no", "s/n")
    ]


def _with_details(folder: CrawlFolder, records: Iterator[Record]) -> Iterator[Record]:
    jobs = (
        (record, latest_version(folder, folder.final_url(record.url)) if record.url else None) for record in records
    )
    first = list(islice(jobs, 1000))
    sample = _sample(version for _, version in first)
    if not sample:
        yield from (record for record, _ in chain(first, jobs))
        return
    for record, details in parallel_pairs(partial(_details, DetailWrapper.learn(sample)), chain(first, jobs)):
        yield replace(record, fields=_merged(record.fields, details))


def _merged(listed: dict[str, str], details: dict[str, str]) -> dict[str, str]:
    """A record's own page has the fuller values, but its headline often adds the site's name to the title."""
    names = {name.casefold(): name for name in listed}
    fields = listed | {names.get(name.casefold(), name): value for name, value in details.items()}
    title = listed.get("title", "…")
    return fields if title.endswith(("…", "...")) else fields | {"title": title}


def _sample(versions: Iterable[Version | None]) -> list[Element]:
    pages: list[Element] = []
    for page in filter(None, map(_parse, versions)):
        pages.append(page)
        if len(pages) >= SAMPLE or sum(len(each.text) for each in pages) > SAMPLE_TEXT:
            break
    return pages


def _parse(version: Version | None) -> Element | None:
    if not (version and version.file):
        return None
    body, headers = read_reply(version.file, version.offset).as_shown()
    declared = headers.get("content-type", "")
    return (
        parse(html_to_unicode(declared, body, url=version.url)[1])
        if kinds.sniff(body, declared) == kinds.HTML
        else None
    )


def _split(learnt: ListWrapper, version: Version) -> list[wrapper.ListedRecord]:
    return learnt.split(page, version.url) if (page := _parse(version)) else []


def _details(learnt: DetailWrapper, version: Version | None) -> dict[str, str]:
    return learnt.fields(page) if (page := _parse(version)) else {}
