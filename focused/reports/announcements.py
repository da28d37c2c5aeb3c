"""Tells a crawl's owner what a recrawl found: in the folder's records, in an Atom feed, and through a webhook."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from html import escape
from typing import Any

from lxml import etree
from lxml.builder import ElementMaker

from focused.core.config import Config
from focused.core.files import replacing
from focused.core.identity import user_agent
from focused.reports.changes import PageChange, changes_of
from focused.reports.sources import id_of
from focused.storage.history import describe_change, last_change_id
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp
from focused.storage.writer import Store

logger = logging.getLogger(__name__)

FEED = "changes.atom"
FEED_ENTRIES = 500  # the latest changes
WEBHOOK_CHANGES = 500  # the others are only counted
_MESSAGE_LINES = 20
_NOT_XML = re.compile("[\0-\10\13\14\16-\37\ud800-\udfff\ufffe\uffff]")


def announce(store: Store, config: Config) -> None:
    """Call after a recrawl's last commit. What a webhook did not take is sent again after the next recrawl."""
    with CrawlFolder(store.folder) as folder:
        for change in changes_of(folder, after=store.meta("described") or 0):
            describe_change(store.db, change.number, "\n".join(change.lines))
        last = last_change_id(folder)
        store.set_meta("described", last)
        store.commit()
        write_feed(folder)
        sent = store.meta("announced")
        if config.webhook:
            # The first time, the owner hears of this recrawl alone.
            unsent = (c for c in changes_of(folder, after=sent or 0) if sent is not None or _is_latest(c, folder))
            if (news := _news(folder, unsent)) and not _post(news, config):
                last = news["changes"][0]["number"] - 1
            store.set_meta("announced", last)
            store.commit()


def write_feed(folder: CrawlFolder) -> None:
    """Text from pages stands in it as plain text only."""
    make = ElementMaker(namespace="http://www.w3.org/2005/Atom", nsmap={None: "http://www.w3.org/2005/Atom"})
    changes = list(changes_of(folder, after=last_change_id(folder) - FEED_ENTRIES))
    topic, name = _topic(folder), id_of("f", str(folder.path.resolve()))
    feed = make.feed(
        make.id(f"urn:focused:{name}"),
        make.title(_NOT_XML.sub("", f"Changes: {topic}")),
        make.updated(changes[-1].noticed_at if changes else timestamp(folder.meta("run")["updated_at"])),
        make.author(make.name("focused")),
    )
    for change in reversed(changes):
        lines = "".join(f"<li>{escape(line)}</li>" for line in change.lines)
        entry = make.entry(
            make.id(f"urn:focused:{name}:{change.id}"),
            make.title(_NOT_XML.sub("", _headline(change))),
            make.link(href=change.url),
            make.updated(change.noticed_at),
            make.category(term=change.kind),
            make.content(_NOT_XML.sub("", lines and f"<ul>{lines}</ul>"), type="html"),
        )
        feed.append(entry)
    with replacing(folder.path / FEED) as draft:
        draft.write_bytes(etree.tostring(feed, encoding="utf-8", xml_declaration=True, pretty_print=True))


def _news(folder: CrawlFolder, changes: Iterable[PageChange]) -> dict[str, Any] | None:
    """The webhook's body. Chat services show its `text`."""
    first, counts = list[PageChange](), Counter[str]()
    for change in changes:
        counts[change.kind] += 1
        first += [change] if len(first) < WEBHOOK_CHANGES else []
    if not first:
        return None
    summary = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    lines = [line for change in first for line in (f"{_headline(change)} {change.url}", *change.lines[:5])]
    text = "\n".join([f"{_topic(folder)}: {summary}", *lines[:_MESSAGE_LINES]])
    return {
        # Chat services take `<!channel>` and `@everyone` as commands, which a page must not be able to give.
        "text": escape(text, quote=False).replace("@", "@\u200b"),
        "topic": _topic(folder),
        "recrawl": folder.meta("recrawls"),
        "counts": counts,
        "changes": [{"id": change.id, **asdict(change)} for change in first],
    }


def _post(news: dict[str, Any], config: Config) -> bool:
    """The URL is often a secret, so no message holds it."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        2,
        allowed_methods=None,
        status_forcelist=(429, 502, 503, 504),
        backoff_factor=1,
        respect_retry_after_header=False,
    )
    logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            headers = {"User-Agent": user_agent(config)}
            status = session.post(
                config.webhook, json=news, headers=headers, timeout=20, allow_redirects=False, stream=True
            ).status_code
            problem = "" if 200 <= status < 300 else f"HTTP {status}"
        except (requests.RequestException, ValueError) as error:
            problem = type(error).__name__
    if problem:
        logger.warning("FOCUSED_WEBHOOK did not take the changes (%s); the next recrawl sends them again", problem)
    return not problem


def _is_latest(change: PageChange, folder: CrawlFolder) -> bool:
    return bool(change.recrawl == folder.meta("recrawls"))


def _headline(change: PageChange) -> str:
    return f"{change.kind.capitalize()}: {change.title or change.url}"


def _topic(folder: CrawlFolder) -> str:
    return str(folder.meta("topic")["name"])
