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

NOT_FETCHED, NO_PAGE, NOT_KEPT = STAGES = "not fetched", "no page came", "fetched, not kept"
# Every URL that is not in the corpus, with its last reason and the stage at which it was left out.
_LEFT_OUT = f"""SELECT * FROM (
        SELECT key, url, title, reason, detail, iif(page, '{NOT_KEPT}', '{NO_PAGE}') AS stage, max(id) AS place
        FROM fetches WHERE reason IS NOT 'unchanged' GROUP BY key
        UNION ALL SELECT key, url, anchor, reason, detail, '{NOT_FETCHED}', 0 FROM refusals
    ) WHERE reason NOT NULL AND key NOT IN ({_KEPT})"""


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

    def borderline(self, threshold: float, limit: int) -> list[Row]:
        """The pages nearest to the threshold on either side that nobody has marked, by relevance."""
        query = f"""SELECT url, title, relevance, reason IS NULL AS kept FROM ({JUDGED})
                    WHERE ifnull(reason, 'off_topic') = 'off_topic' AND abs(relevance - ?1) < 0.25
                    AND key NOT IN (SELECT key FROM overruled) ORDER BY abs(relevance - ?1) LIMIT ?2"""
        return self._rows(f"SELECT * FROM ({query}) ORDER BY relevance DESC", threshold, limit)

    def reasons(self) -> list[Row]:
        """Each `stage` and `reason` with its `count` of URLs, the commonest first."""
        return self._rows(f"SELECT stage, reason, count(*) AS count FROM ({_LEFT_OUT}) GROUP BY 1, 2 ORDER BY 3 DESC")

    def left_out(self, reason: str, limit: int, skip: int = 0, stage: str | None = None) -> list[Row]:
        """The `url`, `title`, `detail` and `stage` behind those counts."""
        query = f"{_LEFT_OUT} AND reason = ? AND stage = ifnull(?, stage) ORDER BY place, url LIMIT ? OFFSET ?"
        return self._rows(query, reason, stage, limit, skip)

    def seeds(self) -> list[str]:
        return [
            url
            for url, _ in self._rows("SELECT url, min(id) FROM fetches WHERE parent IS NULL GROUP BY key ORDER BY 2")
        ]

    def period(self) -> Row:
        """The times of the `first` fetch and the `last`."""
        return self._rows("SELECT min(fetched_at) AS first, max(fetched_at) AS last FROM fetches")[0]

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

    def judged(self, url: str) -> Row | None:
        """The fetch by which the page is in the corpus or out of it."""
        return self._row(JUDGED.replace("WHERE relevance", "WHERE key = ?1 AND relevance"), key_of(url))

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
