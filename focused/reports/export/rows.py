"""The rows of the exports that need no second reading of kept pages: pages, sites, forms, changes and dead links."""

import logging
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from focused.core.frontier import NEAR_BITS, simhash_blocks
from focused.core.reasons import Reason
from focused.core.urls import host_of
from focused.documents.parallel import parallel_map
from focused.documents.reading import Options
from focused.documents.simhash import fingerprint
from focused.reports.changes import changes_of
from focused.reports.filters import Filters
from focused.reports.sources import Row, form_id, id_of, options_of, rejected_urls
from focused.storage import history
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp

logger = logging.getLogger(__name__)

_DEAD = (
    *(Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED),
    *(Reason.DNS_ERROR, Reason.CONNECTION_ERROR, Reason.REDIRECT_LOOP),
)


def pages(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    seen: dict[int, list[int]] = defaultdict(list)
    for page in folder.pages():
        if wanted.min_relevance is not None and page["simhash"]:
            _is_new(int(page["simhash"], 16), seen)
        if wanted.admits(page):
            yield _with_ids(page)
    if wanted.min_relevance is not None:
        yield from (
            _with_ids(page) for page in _under_threshold(folder, wanted) if _is_new(int(page["simhash"], 16), seen)
        )


def _with_ids(page: Row) -> Row:
    ids = {"id": id_of("p", page["url"]), "site_id": id_of("s", host_of(page["url"]))}
    return ids | page | ids


def _under_threshold(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    """Pages under the crawl's threshold but over the user's, read again from the archive."""
    missing, languages, rejected = 0, folder.meta("job")["languages"], rejected_urls(folder)
    urls = [
        fetch["url"]
        for fetch in history.fetches_by_reason(folder, [Reason.OFF_TOPIC])
        if wanted.admits(_facts(fetch)) and (not languages or fetch["language"] in (None, *languages))
        if fetch["url"] not in rejected
    ]
    for page in parallel_map(partial(_archived_page, folder.path, options_of(folder)), urls, total=len(urls)):
        missing += not page
        yield from filter(None, [page])
    if missing:
        logger.warning("%s pages over that threshold are not in the crawl's WARC files, and are left out", missing)


def _archived_page(path: Path, options: Options, url: str) -> Row | None:
    with CrawlFolder(path) as folder:
        if not ((fetch := folder.archived_fetch(url, options)) and fetch.document):
            return None
    fetch.simhash = fingerprint(fetch.document)
    return fetch.page_fields()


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
        facts = facts_of(folder, form["url"])
        if wanted.admits(facts | {"relevance": form.get("relevance", facts["relevance"])}):
            yield {
                "id": form_id(form),
                "site_id": id_of("s", host_of(form["url"])),
                **form,
                "country": facts["country"],
            }


def changes(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    for change in changes_of(folder):
        if wanted.admits((facts := facts_of(folder, change.url)) | {"fetched_at": change.noticed_at}):
            yield {
                "id": change.id,
                "page_id": id_of("p", change.url),
                "change": change.kind,
                "country": facts["country"],
                "detail": "\n".join(change.lines),
                **{name: getattr(change, name) for name in ("url", "title", "recrawl", "noticed_at")},
            }


def dead(folder: CrawlFolder, wanted: Filters) -> Iterator[Row]:
    """A dead link has no country, type or relevance: those of the page that holds it count."""
    for row in history.fetches_by_reason(folder, _DEAD):
        when = timestamp(row["fetched_at"])
        if wanted.admits(facts_of(folder, row["parent"] or row["url"]) | {"fetched_at": when}):
            columns = {name: row[name] for name in ("url", "reason", "status", "parent", "anchor")}
            yield {"id": id_of("p", row["url"]), **columns, "fetched_at": when}


def facts_of(folder: CrawlFolder, url: str) -> Row:
    """What the filters ask about a fetched page."""
    fetch = history.judged_fetch(folder, url)
    return _facts(fetch) if fetch else defaultdict(str, url=url)


def _facts(fetch: sqlite3.Row) -> Row:
    facts = {name: fetch[name] for name in ("url", "country", "content_type")}
    return facts | {"relevance": round(fetch["relevance"] or 0, 4), "fetched_at": timestamp(fetch["fetched_at"])}
