"""What the reports ask of `crawl.sqlite`."""

from dataclasses import dataclass
from sqlite3 import Connection, Row

from focused.core.urls import host_of, key_of

# Each page's latest judged fetch, less the pages that a recrawl found gone. Those with no reason are the corpus.
JUDGED = """SELECT * FROM fetches WHERE id IN (
        SELECT max(id) FROM fetches WHERE relevance NOT NULL AND reason IS NOT 'unchanged' GROUP BY key)
    AND key NOT IN (SELECT key FROM watched WHERE gone)
    AND (reason NOT NULL OR key NOT IN (SELECT key FROM watched WHERE NOT kept))"""
_KEPT = f"SELECT key FROM ({JUDGED}) WHERE reason IS NULL"


@dataclass
class Journal:
    db: Connection  # whose rows have names

    def hosts(self) -> list[Row]:
        """Each `host` with its `pages`, `kept`, `shells` and `country`, the most fruitful first."""
        return self._rows(
            f"""SELECT host, count(DISTINCT key) AS pages, count(DISTINCT iif(key IN ({_KEPT}), key, NULL)) AS kept,
                       sum(shell) AS shells, max(country) AS country
                FROM fetches WHERE page GROUP BY host ORDER BY kept DESC, pages DESC"""
        )

    def best(self, limit: int) -> list[Row]:
        query = f"SELECT url, title, relevance FROM ({JUDGED}) WHERE reason IS NULL"
        return self._rows(f"{query} ORDER BY relevance DESC, similarity DESC LIMIT ?", limit)

    def link_graph(self, limit: int) -> list[Row]:
        """The most relevant pages, with the keys that they link to."""
        return self._rows(f"SELECT * FROM ({JUDGED}) ORDER BY relevance DESC LIMIT ?", limit)

    def rejected(self, under: float, limit: int) -> list[str]:
        """Archived pages of low relevance, in the order of their keys, which is as good as random."""
        query = f"SELECT url FROM ({JUDGED}) WHERE relevance < ? AND warc NOT NULL ORDER BY key LIMIT ?"
        return [url for (url,) in self._rows(query, under, limit)]

    def outcomes(self) -> list[bool]:
        """For each page, in the order of fetching, whether it is kept."""
        query = f"SELECT key IN ({_KEPT}), min(id) FROM fetches WHERE page GROUP BY key ORDER BY 2"
        return [bool(kept) for kept, _ in self._rows(query)]

    def relevances(self) -> list[Row]:
        return self._rows("SELECT key, relevance FROM fetches WHERE page ORDER BY id")

    def form_keys(self) -> list[int]:
        return [key for (key,) in self._rows("SELECT key FROM forms WHERE written")]

    def failures(self, limit: int) -> list[Row]:
        return self._rows(
            """SELECT url, reason, detail FROM (SELECT *, max(id) FROM fetches GROUP BY key) WHERE reason != 'redirect'
               UNION ALL SELECT url, reason, detail FROM refusals LIMIT ?""",
            limit,
        )

    def refusal(self, url: str) -> Row | None:
        return self._row("SELECT *, NULL AS relevance FROM refusals WHERE key = ?", key_of(url))

    def waiting(self, url: str) -> Row | None:
        """The link, with the number of links `ahead` of it, and the reason for which its host is `closed`."""
        return self._row(
            """SELECT *, (SELECT closed FROM hosts WHERE name = ?) AS closed,
                      (SELECT count(*) FROM links WHERE state = 'waiting' AND score > own.score) AS ahead
               FROM links AS own WHERE key = ? AND state IN ('waiting', 'leased')""",
            *(host_of(url), key_of(url)),
        )

    def _rows(self, query: str, *values: object) -> list[Row]:
        return self.db.execute(query, values).fetchall()

    def _row(self, query: str, *values: object) -> Row | None:
        return next(iter(self._rows(query, *values)), None)
