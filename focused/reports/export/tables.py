"""The rows that can be exported. Each has an id that stays the same from one export, and one crawl, to the next."""

import logging
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from focused.core.frontier import NEAR_BITS, simhash_blocks
from focused.core.urls import host_of, key_of
from focused.documents.simhash import fingerprint
from focused.storage.database import unsigned
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp

logger = logging.getLogger(__name__)
Row = dict[str, Any]

_LATEST = "SELECT *, max(id) FROM fetches WHERE reason IS NOT 'unchanged' GROUP BY key"


@dataclass
class Filter:
    countries: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # media types, or their first part: image/
    since: str = ""  # ISO dates, both included
    until: str = ""
    min_relevance: float | None = None  # None: as the crawl decided

    def admits(self, page: Row, date: str | None = None) -> bool:
        day = (date or page["fetched_at"])[:10]
        return (
            (not self.countries or page["country"] in self.countries)
            and (not self.types or (page["content_type"] or "").startswith(tuple(self.types)))
            and self.since <= day <= (self.until or day)
            and (page["relevance"] or 0) >= (self.min_relevance or 0)
        )


def id_of(kind: str, name: str) -> str:
    """With a letter in front, so that no spreadsheet takes it for a number."""
    return f"{kind}-{unsigned(key_of(name if '://' in name else f'x://{name}')):016x}"


def pages(folder: CrawlFolder, wanted: Filter) -> Iterator[Row]:
    seen: dict[int, list[int]] = defaultdict(list)
    for page in folder.pages():
        if wanted.min_relevance is not None and page["simhash"]:
            _is_new(int(page["simhash"], 16), seen)
        if wanted.admits(page):
            yield {"id": id_of("p", page["url"]), "site_id": id_of("s", host_of(page["url"])), **page}
    if wanted.min_relevance is not None:
        yield from _passed_over(folder, wanted, seen)


def _passed_over(folder: CrawlFolder, wanted: Filter, seen: dict[int, list[int]]) -> Iterator[Row]:
    """Pages under the crawl's threshold but over the user's, read again from the archive."""
    missing, languages = 0, folder.meta("job")["languages"]
    for fetch in folder.db.execute(f"SELECT * FROM ({_LATEST}) WHERE reason = 'off_topic' ORDER BY id"):
        if not wanted.admits(facts := _facts(fetch)) or (languages and fetch["language"] not in (None, *languages)):
            continue
        if not (document := folder.document(fetch["url"])):
            missing += 1
        elif _is_new(simhash := fingerprint(document), seen):
            yield {
                "id": id_of("p", fetch["url"]),
                "site_id": id_of("s", fetch["host"]),
                "text": document.text,
                **{name: fetch[name] for name in ("url", "title", "language", "depth", "parent", "anchor")},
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


def sites(folder: CrawlFolder, wanted: Filter) -> Iterator[Row]:
    fetched = dict(folder.db.execute("SELECT host, count(DISTINCT key) FROM fetches WHERE page GROUP BY host"))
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


def forms(folder: CrawlFolder, wanted: Filter) -> Iterator[Row]:
    for form in folder.forms():
        if wanted.admits(facts := _facts_of(folder, form["url"])):
            name = " ".join([host_of(form["url"]), form["action"], *(each["name"] for each in form["fields"])])
            ids = {"id": id_of("f", f"x://{name}"), "site_id": id_of("s", host_of(form["url"]))}
            yield {**ids, **form, "country": facts["country"]}


def changes(folder: CrawlFolder, wanted: Filter) -> Iterator[Row]:
    for row in folder.db.execute("SELECT * FROM changes ORDER BY id"):
        url, when = row["url"], timestamp(row["noticed_at"])
        if wanted.admits(facts := _facts_of(folder, url), when):
            ids = {"id": id_of("c", f"{url} {row['run']} {row['kind']}"), "page_id": id_of("p", url)}
            what = {"change": row["kind"], "url": url, "title": facts["title"], "detail": row["detail"]}
            yield {**ids, **what, "recrawl": row["run"], "noticed_at": when, "country": facts["country"]}


def dead(folder: CrawlFolder, wanted: Filter) -> Iterator[Row]:
    """A dead link has no country, type or relevance: those of the page that holds it count."""
    reasons = "'not_found', 'soft_404', 'parked', 'dns_error', 'connection_error', 'redirect_loop'"
    for row in folder.db.execute(f"SELECT * FROM ({_LATEST}) WHERE reason IN ({reasons}) ORDER BY id"):
        when = timestamp(row["fetched_at"])
        if wanted.admits(_facts_of(folder, row["parent"] or row["url"]), when):
            columns = {name: row[name] for name in ("url", "reason", "status", "parent", "anchor")}
            yield {"id": id_of("p", row["url"]), **columns, "fetched_at": when}


def _facts_of(folder: CrawlFolder, url: str) -> Row:
    query = "SELECT * FROM fetches WHERE key = ? ORDER BY relevance IS NULL, id DESC LIMIT 1"
    fetch = folder.db.execute(query, (key_of(url),)).fetchone()
    return _facts(fetch) if fetch else defaultdict(str)


def _facts(fetch: sqlite3.Row) -> Row:
    facts = {name: fetch[name] for name in ("title", "country", "content_type")}
    return facts | {"relevance": round(fetch["relevance"] or 0, 4), "fetched_at": timestamp(fetch["fetched_at"])}


@dataclass
class Table:
    rows: Callable[[CrawlFolder, Filter], Iterator[Row]]
    columns: str


TABLES = {
    "pages": Table(
        pages,
        "id site_id url title relevance language country content_type fetched_at published licence tdm_reserved "
        "unreadable depth parent anchor simhash country_evidence media text",
    ),
    "sites": Table(sites, "id host country pages fetched relevance forms best_page"),
    "forms": Table(forms, "id site_id url title kind country action method confidence fields"),
    "changes": Table(changes, "id page_id change url title country detail recrawl noticed_at"),
    "dead": Table(dead, "id url reason status parent anchor fetched_at"),
}
