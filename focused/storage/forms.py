"""The search forms that a crawl has listed, and the pages that querying them has brought."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from focused.core.urls import key_of


def record_surfaced(
    db: sqlite3.Connection, form: int, query: str, relevances: Mapping[str, float], is_record: bool
) -> None:
    """A record belongs to the first query that brought it."""
    rows = [(key_of(url), form, query, is_record, relevance) for url, relevance in relevances.items()]
    db.executemany(
        "INSERT INTO surfaced VALUES (?, ?, ?, ?, ?5) ON CONFLICT DO UPDATE SET relevance = max(relevance, ?5)", rows
    )


def record_relevance(db: sqlite3.Connection, url: str) -> float:
    """The relevance that a page takes from its database, or 0."""
    row = db.execute("SELECT relevance FROM surfaced WHERE key = ?", (key_of(url),)).fetchone()
    return float(row[0]) if row else 0.0


def record_relevances(db: sqlite3.Connection) -> dict[int, float]:
    """By the key of its URL, the relevance that each surfaced page takes from its database."""
    return {key: relevance for key, relevance in db.execute("SELECT key, relevance FROM surfaced WHERE relevance > 0")}  # noqa: C416


def surfaced_forms(db: sqlite3.Connection) -> Iterator[tuple[int, dict[str, Any]]]:
    """The key and the line of `forms.jsonl` of each form that has been queried."""
    rows = db.execute("SELECT key, record FROM forms WHERE key IN (SELECT form FROM surfaced)").fetchall()
    return ((key, orjson.loads(record)) for key, record in rows)


def result_pages(db: sqlite3.Connection, form: int) -> list[tuple[str, str]]:
    """The URL and the query of each of a form's result pages, in the order in which they were fetched."""
    rows = db.execute(
        """SELECT url, query, min(id) FROM surfaced JOIN fetches USING (key)
           WHERE form = ? AND NOT is_record AND fetches.relevance IS NOT NULL GROUP BY key ORDER BY 3""",
        (form,),
    )
    return [(url, query) for url, query, _ in rows]


def other_pages(db: sqlite3.Connection) -> Iterable[tuple[str, str | None, str]]:
    """The URL, parent and anchor of each HTML page that was judged and that no query brought."""
    return db.execute(
        """SELECT url, parent, anchor FROM fetches WHERE relevance IS NOT NULL AND content_type = 'text/html'
           AND key NOT IN (SELECT key FROM surfaced WHERE form IN (SELECT key FROM forms)) ORDER BY id"""
    )


def best_kept(db: sqlite3.Connection, urls: Iterable[str]) -> dict[str, float]:
    """For each of these pages that was kept or led to a kept page, the highest relevance among those."""
    wanted, best = set(urls), dict[str, float]()
    for url, parent, relevance in db.execute("SELECT url, parent, relevance FROM fetches WHERE reason IS NULL"):
        for name in wanted.intersection((url, parent)):
            best[name] = max(best.get(name, 0), relevance or 0)
    return best


def replace_form(db: sqlite3.Connection, key: int, line: bytes) -> bytes:
    """Returns the line that it had."""
    [(earlier,)] = db.execute("SELECT record FROM forms WHERE key = ?", (key,))
    db.execute("UPDATE forms SET record = ? WHERE key = ?", (line, key))
    return bytes(earlier)
