"""The rows that can be exported. Each has an id that stays the same from one export, and one crawl, to the next."""

import logging
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from focused.core.frontier import NEAR_BITS, simhash_blocks
from focused.core.reasons import Reason
from focused.core.urls import host_of, key_of
from focused.documents.simhash import fingerprint
from focused.reports.filters import Filters
from focused.storage import history
from focused.storage.database import unsigned
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp

logger = logging.getLogger(__name__)
Row = dict[str, Any]

_DEAD = (
    *(Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED),
    *(Reason.DNS_ERROR, Reason.CONNECTION_ERROR, Reason.REDIRECT_LOOP),
)


def id_of(kind: str, name: str) -> str:
    """An id begins with a letter, so that no spreadsheet takes it for a number."""
    return f"{kind}-{unsigned(key_of(name if '://' in name else f'x://{name}')):016x}"


def form_id(form: Row) -> str:
    """The id of a line of `forms.jsonl`."""
    name = " ".join([host_of(form["url"]), form["action"], *(each["name"] for each in form["fields"])])
    return id_of("f", f"x://{name}")


def pages(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    seen: dict[int, list[int]] = defaultdict(list)
    for page in folder.pages():
        if wanted.min_relevance is not None and page["simhash"]:
            _is_new(int(page["simhash"], 16), seen)
        if wanted.admits(page):
            yield {"id": id_of("p", page["url"]), "site_id": id_of("s", host_of(page["url"])), **page}
    if wanted.min_relevance is not None:
        yield from _under_threshold(folder, wanted, seen)


def _under_threshold(folder: CrawlFolder, wanted: Filters, seen: dict[int, list[int]]) -> Iterator[Row]:
    """Pages under the crawl's threshold but over the user's, read again from the archive."""
    missing, languages = 0, folder.meta("job")["languages"]
    for fetch in history.fetches_by_reason(folder, [Reason.OFF_TOPIC]):
        if not wanted.admits(facts := _facts(fetch)) or (languages and fetch["language"] not in (None, *languages)):
            continue
        if not (document := folder.document(fetch["url"])):
            missing += 1
        elif _is_new(simhash := fingerprint(document), seen):
            yield {
                "id": id_of("p", fetch["url"]),
                "site_id": id_of("s", fetch["host"]),
                "text": document.text,
                **{name: fetch[name] for name in ("language", "depth", "parent", "anchor")},
                **{name: getattr(document, name) for name in ("published", "licence", "tdm_reserved", "unreadable")},
                **facts,
                "simhash": f"{simhash:016x}",
                "country_evidence": [],
                "media": list(map(asdict, document.media)),
            }
    if missing:
        logger.warning("%s pages over that threshold are not in the crawl's WARC files, and are left out", missing)


def _is_new(simhash: int, seen: dict[int, list[int]]) -> bool:
    blocks = simhash_blocks(simhash)
    if any((other ^ simhash).bit_count() <= NEAR_BITS for block in blocks for other in seen.get(block, ())):
        return False
    for block in blocks:
        seen[block].append(simhash)
    return True


def sites(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    fetched = history.pages_by_host(folder)
    form_counts = Counter(host_of(form["url"]) for form in folder.forms())
    found: dict[str, list[tuple[float, str, str | None]]] = defaultdict(list)
    for page in pages(folder, wanted):
        found[host_of(page["url"])].append((page["relevance"], page["url"], page["country"]))
    for host, kept in sorted(found.items(), key=lambda item: -len(item[1])):
        countries = Counter(country for _, _, country in kept if country)
        yield {
            "id": id_of("s", host),
            "host": host,
            "country": max(countries, key=countries.__getitem__, default=None),
            "pages": len(kept),
            "fetched": fetched.get(host, 0),
            "relevance": round(sum(relevance for relevance, _, _ in kept) / len(kept), 4),
            "forms": form_counts[host],
            "best_page": max(kept, key=lambda page: page[0])[1],
        }


def forms(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    for form in folder.forms():
        if wanted.admits(facts := _facts_of(folder, form["url"])):
            ids = {"id": form_id(form), "site_id": id_of("s", host_of(form["url"]))}
            yield {**ids, **form, "country": facts["country"]}


def changes(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    for row in history.noticed_changes(folder):
        url, when = row["url"], timestamp(row["noticed_at"])
        if wanted.admits((facts := _facts_of(folder, url)) | {"fetched_at": when}):
            ids = {"id": id_of("c", f"{url} {row['run']} {row['kind']}"), "page_id": id_of("p", url)}
            what = {"change": row["kind"], "url": url, "title": facts["title"], "detail": row["detail"]}
            yield {**ids, **what, "recrawl": row["run"], "noticed_at": when, "country": facts["country"]}


def dead(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    """A dead link has no country, type or relevance: those of the page that holds it count."""
    for row in history.fetches_by_reason(folder, _DEAD):
        when = timestamp(row["fetched_at"])
        if wanted.admits(_facts_of(folder, row["parent"] or row["url"]) | {"fetched_at": when}):
            columns = {name: row[name] for name in ("url", "reason", "status", "parent", "anchor")}
            yield {"id": id_of("p", row["url"]), **columns, "fetched_at": when}


def _facts_of(folder: CrawlFolder, url: str) -> Row:
    fetch = history.judged_fetch(folder, url)
    return _facts(fetch) if fetch else defaultdict(str, url=url)


def _facts(fetch: sqlite3.Row) -> Row:
    facts = {name: fetch[name] for name in ("url", "title", "country", "content_type")}
    return facts | {"relevance": round(fetch["relevance"] or 0, 4), "fetched_at": timestamp(fetch["fetched_at"])}


@dataclass
class Dataset:
    rows: Callable[[CrawlFolder, Filters], Iterator[Row]]
    columns: str


DATASETS = {
    "pages": Dataset(
        pages,
        "id site_id url title relevance language country content_type fetched_at published licence tdm_reserved "
        "unreadable depth parent anchor simhash country_evidence media text",
    ),
    "sites": Dataset(sites, "id host country pages fetched relevance forms best_page"),
    "forms": Dataset(forms, "id site_id url title kind country action method confidence fields"),
    "changes": Dataset(changes, "id page_id change url title country detail recrawl noticed_at"),
    "dead": Dataset(dead, "id url reason status parent anchor fetched_at"),
}
