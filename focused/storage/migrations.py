"""Brings a `crawl.sqlite` of an earlier format up to the present one."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

Step = str | Callable[[sqlite3.Connection, Path], None]  # one SQL statement, or a function of the database and folder

# The steps that lead to each format from the one before. A released list never changes.
MIGRATIONS: dict[int, list[Step]] = {
    2: [
        "CREATE INDEX refusals_as_traps ON refusals (detail) WHERE reason = 'trap'",
        """CREATE TABLE revisits (  -- pages that the open recrawl has found changed or new, as they were before
            key INTEGER PRIMARY KEY,
            host TEXT NOT NULL,
            notice TEXT NOT NULL,  -- a hash of what stands in its place now
            kept INTEGER NOT NULL,
            shrunk INTEGER NOT NULL,  -- to a few lines
            digest BLOB,
            etag TEXT,
            last_modified TEXT,
            sketch BLOB,
            held INTEGER NOT NULL  -- the change was undone
        )""",
        "ALTER TABLE fetches ADD COLUMN context TEXT",  # JSON: its country's evidence, and what its site permits
        "UPDATE watched SET digest = NULL",  # dates now count as changes, so the next recrawl computes these anew
        """CREATE TABLE profiles (  -- what it takes to judge a page again without parsing it
            key INTEGER PRIMARY KEY,
            fetch INTEGER NOT NULL,
            profile BLOB NOT NULL,
            edited INTEGER NOT NULL  -- a pipeline has changed its title or text, so a rejudge leaves those alone
        )""",
        "CREATE TABLE spare_lines (key INTEGER PRIMARY KEY, fetch INTEGER NOT NULL, line BLOB NOT NULL)",
        "CREATE TABLE overruled (key INTEGER PRIMARY KEY, score REAL NOT NULL)",  # the model's, where a mark stands
        """CREATE TABLE surfaced (  -- the result pages and records that the queries of a form brought
            key INTEGER PRIMARY KEY,
            form INTEGER NOT NULL,
            query TEXT NOT NULL,
            is_record INTEGER NOT NULL,
            relevance REAL NOT NULL
        )""",
        # The first release marked a query only by its anchor. Its further pages descend from it and share its path.
        """WITH RECURSIVE results (key, url, form, query, path) AS (
               SELECT page.key, url, forms.key, iif(anchor = 'Search: everything', '', substr(anchor, 9)), path
               FROM (
                   SELECT *, substr(url, 1, instr(url, '?')) AS path FROM fetches WHERE anchor GLOB 'Search: *'
               ) AS page CROSS JOIN forms
               WHERE path != '' AND instr(json_extract(CAST(record AS TEXT), '$.action') || '?', path) = 1
               UNION
               SELECT page.key, page.url, form, query, path FROM results JOIN fetches AS page ON parent = results.url
               WHERE instr(page.url, path) = 1 AND anchor NOT GLOB 'Search: *'
           )
           INSERT OR IGNORE INTO surfaced SELECT key, form, query, 0, 0 FROM results""",
    ],
}
FORMAT = max(MIGRATIONS)


def migrate(db: sqlite3.Connection, folder: Path) -> None:
    """In one transaction, so a kill leaves the old format whole. Of two processes, the second finds nothing to do."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        [(version,)] = db.execute("PRAGMA user_version")
        for step in (step for later in range(version + 1, FORMAT + 1) for step in MIGRATIONS[later]):
            db.execute(step) if isinstance(step, str) else step(db, folder)
        db.execute(f"PRAGMA user_version = {FORMAT}")
