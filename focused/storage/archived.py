"""A fetch as it was recorded, with its document read again from the archive. No database is needed for that."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from focused.core.entry import Entry
from focused.core.frontier import Lease
from focused.core.reasons import Reason, Refused
from focused.storage.database import unsigned
from focused.storage.fetch import Fetch
from focused.storage.warc import Reply, read_reply

if TYPE_CHECKING:
    from focused.documents.reading import Options

logger = logging.getLogger(__name__)


@lru_cache(100)
def warn_once(message: str) -> None:
    logger.warning("%s", message)


def archived_reply(path: Path, offset: int) -> Reply | None:
    if not path.exists():
        return None
    try:
        return read_reply(path, offset)
    except Exception:  # noqa: BLE001 - warcio and zlib fail in many ways on damaged bytes
        warn_once(f"{path} is damaged, and some pages cannot be read from it; put the original back")
        return None


def archived_fetch(folder: Path, options: "Options | None", row: Mapping[str, Any]) -> Fetch | None:
    """From a row of `fetches`. None if its reply is not in the archive, or cannot be read."""
    from focused.documents.reading import Options, read
    from focused.relevance.base import Judgement

    if not (row["warc"] and (reply := archived_reply(folder / row["warc"], row["warc_offset"]))):
        return None
    entry = Entry(row["url"], row["score"], row["depth"], row["parent"], row["anchor"])
    fetch = Fetch(Lease(0, entry, 0), answered_at=row["fetched_at"], reply=reply, headers=reply.header_map())
    fetch.country, fetch.simhash = row["country"], row["simhash"] and unsigned(row["simhash"])
    if row["relevance"] is not None:
        fetch.judgement = Judgement(row["relevance"], row["similarity"], True, row["reason"] != Reason.OFF_TOPIC)
    try:
        fetch.document = read(entry.url, *reply.as_shown(), options or Options())
    except Refused:
        return None
    context = orjson.loads(row["context"] or "{}")
    fetch.country_evidence = context.get("country_evidence", [])
    fetch.document.permissions |= context.get("permissions", {})
    return fetch
