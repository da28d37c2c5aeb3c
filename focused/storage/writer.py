"""Writing a crawl's folder. SQLite is the truth: files count only up to the lengths in its last commit."""

import contextlib
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.errors import Mistake, describe
from focused.core.reasons import Reason, Refused
from focused.core.urls import host_of, key_of, origin_of, site_of
from focused.relevance.collective.profile import Profile
from focused.storage.database import DATABASE, LOCK, open_database, read_meta, signed, write_meta
from focused.storage.fetch import Fetch
from focused.storage.files import Files
from focused.storage.integrity import FORMS, PAGES, damaged_files
from focused.storage.warc import Archive

__all__ = ["FORMS", "PAGES", "Store", "json_line", "lock_folder"]

BACKLINK_PAGES = 2000  # the latest pages, among which the crawl looks for its own backlinks


def json_line(record: Mapping[str, Any]) -> bytes:
    """With the Unicode line separators escaped, as many readers split on them."""
    line = orjson.dumps(
        record, default=str, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
    )
    if not line.isascii():
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def _context(fetch: Fetch, document: Document) -> str | None:
    """What a page's line holds that its archived reply does not tell."""
    context = {"country_evidence": fetch.country_evidence, "permissions": document.permissions}
    return orjson.dumps(context).decode() if any(context.values()) else None


def lock_folder(folder: Path) -> FileLock:
    """The right to write this folder. The system frees it when the process ends, however it ends."""
    lock = FileLock(folder / LOCK, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)  # `status` takes it for an instant
    except Timeout:
        raise Mistake(f"another crawl is running in {folder}; wait for it, or choose another out=") from None
    except OSError as error:
        raise Mistake(f"cannot write to {folder}: {error.strerror}") from None
    return lock


class Store:
    def __init__(self, folder: Path, warc: str = "all", warc_max_bytes: int = 1 << 30, repairing: bool = False) -> None:
        self.folder, self.warc, self.fault = folder, warc, ""
        self.lock = lock_folder(folder)
        if not (folder / DATABASE).exists() or not (folder / DATABASE).stat().st_size:
            for path in (folder / PAGES, folder / FORMS, *folder.glob("crawl-*.warc.gz")):
                if path.exists() and path.stat().st_size:
                    raise Mistake(f"{folder} holds {path.name} but no {DATABASE} to resume from; choose another out=")
        self.db = open_database(folder, write=True)
        self.files = Files(folder, self.db)
        if repairing:
            return
        for message in damaged_files(folder, self.db).values():
            self.close()
            raise Mistake(message)
        self.files.recover(PAGES)
        self.files.recover(FORMS)
        for path in folder.glob("crawl-[0-9][0-9][0-9][0-9][0-9].warc.gz"):
            if path.name not in self.files.lengths:  # it was begun after the last commit
                self.files.recover(path.name)
                path.unlink()
        self.archive = Archive(self.files, warc_max_bytes)

    def meta(self, name: str) -> Any:
        return read_meta(self.db, name)

    def set_meta(self, name: str, value: Any) -> None:
        write_meta(self.db, name, value)

    @contextlib.contextmanager
    def writing(self, files: bool = True) -> Iterator[None]:
        """Notes a failed write in `fault`. Nothing may be committed after one, so the last commit stands.

        Around a strategy's code `files` is off, as an OSError there is its own.
        """
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):  # a bad value, which is no fault of the folder
            raise
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, OSError) and not files:
                raise
            self.fault = self.fault or f"{self.folder}: {getattr(error, 'strerror', None) or describe(error)}"

    def record(self, fetch: Fetch) -> None:
        """All that came of one fetch."""
        entry, document, judgement, reply = fetch.entry, fetch.document, fetch.judgement, fetch.reply
        warc, offset, line = None, None, fetch.line and json_line(fetch.line)
        if reply and fetch.reason is not Reason.OPTED_OUT and (self.warc == "all" or (self.warc == "kept" and line)):
            earlier = self._last_archived(entry.url) if reply.status == 304 else None
            warc, offset = self.archive.write(entry.url, reply, fetch.answered_at, fetch.address, earlier)
        if line:
            self.files.append(PAGES, line)
        self.db.execute("DELETE FROM refusals WHERE key = ?", (key_of(entry.url),))
        inserted = self.db.execute(
            f"INSERT INTO fetches VALUES (NULL{', ?' * 27})",
            (
                *(key_of(entry.url), entry.url, host_of(entry.url), fetch.answered_at, reply and reply.status),
                *(fetch.is_page, fetch.reason, fetch.detail, entry.score, entry.depth, entry.parent, entry.anchor),
                *((judgement.relevance, judgement.similarity) if judgement else (None, None)),
                *((document.title, document.content_type, document.language) if document else (None, None, None)),
                *(fetch.country, fetch.simhash and signed(fetch.simhash), reply and len(reply.body)),
                *(fetch.headers.get("etag"), fetch.headers.get("last-modified"), bool(document and document.is_shell)),
                *(warc, offset, document and array("q", [key_of(link.url) for link in document.links]).tobytes()),
                document and _context(fetch, document),
            ),
        )
        if document and judgement and fetch.reason is not Reason.UNCHANGED and fetch.reason is not Reason.OPTED_OUT:
            profile = Profile.of(document, entry.anchor, judgement.relevance).pack()
            row = (key_of(entry.url), inserted.lastrowid, profile, fetch.is_edited)
            self.db.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?)", row)

    def _last_archived(self, url: str) -> tuple[str, int] | None:
        """The file and offset of the reply that a 304 confirms. One that was judged goes before a wall."""
        query = "SELECT warc, warc_offset FROM fetches WHERE key = ? AND status = 200 AND warc NOT NULL"
        row = self.db.execute(f"{query} ORDER BY relevance IS NULL, id DESC LIMIT 1", (key_of(url),)).fetchone()
        return (row[0], row[1]) if row else None

    def revise(self, fetch_id: int, fetch: Fetch) -> None:
        """Records what came of judging an archived page again."""
        judgement, title = fetch.judgement, fetch.document and fetch.document.title
        if fetch.line:
            self.files.append(PAGES, json_line(fetch.line))
        self.db.execute(
            """UPDATE fetches SET reason = ?, detail = ?, simhash = ?, title = ifnull(?, title),
               relevance = ifnull(?, relevance), similarity = ifnull(?, similarity) WHERE id = ?""",
            (
                *(fetch.reason, fetch.detail, fetch.simhash and signed(fetch.simhash), title),
                *((judgement.relevance, judgement.similarity) if judgement else (None, None)),
                fetch_id,
            ),
        )

    def shift_times(self, seconds: float) -> None:
        """Moves every stored deadline, so that a wait is as long as before the clock was set back."""
        self.db.execute("UPDATE links SET due = due + ? WHERE state = 'later'", (seconds,))
        self.db.execute("UPDATE watched SET visited_at = visited_at + ?", (seconds,))
        for table in ("hosts", "addresses"):
            self.db.execute(f"UPDATE {table} SET ready_at = ready_at + ?", (seconds,))

    def record_refusals(self, refusals: Iterable[tuple[Entry, Refused]]) -> None:
        self.db.executemany(
            """INSERT INTO refusals VALUES (?, ?, ?3, ?4, ?, ?, ?, ?)
               ON CONFLICT (key) DO UPDATE SET reason = ?3, detail = ?4 WHERE reason != ?3""",
            [(key_of(e.url), e.url, r.reason, r.detail, e.score, e.depth, e.parent, e.anchor) for e, r in refusals],
        )

    def take_refusals(self) -> Iterator[list[Entry]]:
        """Forget the refused links, to judge them anew, a range of keys at a time."""
        for low in range(-1 << 63, 1 << 63, 1 << 56):
            query = "DELETE FROM refusals WHERE key BETWEEN ? AND ? RETURNING url, score, depth, parent, anchor"
            if entries := [Entry(*row) for row in self.db.execute(query, (low, low + (1 << 56) - 1))]:
                yield entries

    def last_origins(self, count: int) -> list[str]:
        """Those that answered last, in earlier runs."""
        rows = self.db.execute("SELECT url FROM fetches WHERE status < 500 ORDER BY id DESC LIMIT 200")
        return list(dict.fromkeys(origin_of(url) for (url,) in rows))[:count]

    def backlinks(self, url: str) -> list[tuple[str, str]]:
        """The URLs and titles of recent pages on other sites that link to this one."""
        rows = self.db.execute(
            "SELECT url, host, title FROM fetches WHERE id > (SELECT max(id) FROM fetches) - ? AND instr(links, ?)",
            (BACKLINK_PAGES, array("q", [key_of(url)]).tobytes()),
        )
        return [(other, title or "") for other, host, title in rows if site_of(host) != site_of(host_of(url))]

    def record_forms(self, url: str, forms: Mapping[int, Mapping[str, Any]], on_topic: bool) -> None:
        """A form is listed once, as soon as its site has proved on topic by this page or another."""
        site = site_of(host_of(url))
        rows = [(key, site, json_line(record)) for key, record in forms.items()]
        news = bool(rows) and self.db.executemany("INSERT OR IGNORE INTO forms VALUES (?, ?, ?, 0)", rows).rowcount
        if on_topic:
            news += self.db.execute("INSERT OR IGNORE INTO topical_sites VALUES (?)", (site,)).rowcount
        if news:
            for (line,) in self.db.execute(
                "UPDATE forms SET written = 1 WHERE site = ? AND NOT written AND site IN topical_sites"
                " RETURNING record",
                (site,),
            ).fetchall():
                self.files.append(FORMS, line)

    def commit(self) -> None:
        self.files.flush()
        self.db.commit()
        self.files.committed()

    def discard(self) -> None:
        """Once it is closed, remove a new folder in which nothing was ever committed."""
        for name in (PAGES, FORMS, LOCK, DATABASE):
            (self.folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # it holds other files
            self.folder.rmdir()

    def close(self) -> None:
        """Whatever was not committed is dropped."""
        with contextlib.suppress(sqlite3.Error):
            self.db.close()
        self.lock.release()
