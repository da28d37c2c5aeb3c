"""Gives a page the address that its rel=canonical names, where that proves true, and saves fetching its aliases.

Many sites name the wrong address, such as the home page or the first page of a list. So an alias is treated as a
redirect with a way back: if the canonical address brings no page, or another text, the alias is kept after all.
"""

import re
from collections import Counter
from dataclasses import asdict, replace
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import unquote

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.frontier import Fate, Outcome
from focused.core.reasons import Reason, Refused
from focused.core.urls import host_of, key_of, origin_of, route_of
from focused.middlewares.base import Middleware, fetch_of, redirect
from focused.middlewares.replay import response_of
from focused.storage.fetch import Fetch
from focused.storage.warc import Reply

PROOF = 3  # After this many confirmations, a rewrite is applied without fetching the alias.
MISTAKES = 2  # After this many wrong addresses, and more wrong than right, a host's canonical addresses are ignored.
MAX_REWRITES = 100  # This many are remembered for one host.
HELD_BYTES = 20 * 1024 * 1024


class Rewrite(NamedTuple):
    """What an alias has beyond its canonical address, such as `/collections/sale` or `ref=menu`."""

    prefix: str
    pairs: frozenset[str]

    @classmethod
    def between(cls, alias: str, canonical: str) -> "Rewrite | None":
        (path, pairs), (other_path, other_pairs) = _parts(alias), _parts(canonical)
        rewrite = cls(path.removesuffix(other_path), frozenset(pairs).difference(other_pairs))
        return rewrite if key_of(rewrite.apply(alias) or alias) == key_of(canonical) else None

    def apply(self, url: str) -> str | None:
        path, pairs = _parts(url)
        if not path.startswith(f"{self.prefix}/") or not self.pairs.issubset(pairs):
            return None
        query = "&".join(pair for pair in pairs if pair not in self.pairs)
        return f"{origin_of(url)}{path.removeprefix(self.prefix)}{'?' if query else ''}{query}"


class _TrackRecord:
    """How a host's canonical addresses have turned out in this run."""

    def __init__(self) -> None:
        self.right = self.wrong = 0
        self.confirmed: Counter[Rewrite] = Counter()
        self.refuted: set[Rewrite] = set()

    def note(self, alias: str, canonical: str, is_right: bool) -> None:
        self.right, self.wrong = self.right + is_right, self.wrong + (not is_right)
        rewrite = Rewrite.between(alias, canonical)
        if rewrite and (rewrite in self.confirmed or len(self.confirmed) < MAX_REWRITES):
            self.confirmed[rewrite] += is_right
            self.refuted |= set() if is_right else {rewrite}

    def predict(self, url: str) -> str | None:
        proven = (each for each, count in self.confirmed.items() if count >= PROOF and each not in self.refuted)
        return next(filter(None, (rewrite.apply(url) for rewrite in proven)), None)


class CanonicalMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if crawler.spidercls.name == "recrawl":  # A page that is held keeps its address.
            raise NotConfigured
        self._records: LRUCache[str, _TrackRecord] = LRUCache(1000)
        # These are pages that need no request, since they have just come under another address.
        self._held: LRUCache[int, tuple[Reply, Document]] = LRUCache(HELD_BYTES, lambda page: len(page[0].body))
        self.crawl.on_settled.append(self._check)

    def process_request(self, request: Request) -> Response | None:
        if not (fetch := fetch_of(request)) or fetch.entry.listing:
            return None
        entry = fetch.entry
        if held := self._held.pop(key_of(entry.url), None):
            fetch.reply, fetch.document = held[0], replace(held[1], url=entry.url)
            return response_of(entry.url, held[0])
        record = self._records.get(host_of(entry.url))
        if record and (target := record.predict(entry.url)) and self._may_move(entry, target):
            settled = self.crawl.frontier.known([target]).settled
            if target not in settled:
                raise self._move(fetch, target, None)
            if settled[target] is not None:  # It has a relevance, so it was a page.
                raise redirect(fetch, target)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not (fetch and (reply := fetch.reply) and (document := fetch.document) and (target := _claim(document))):
            return response
        record, frontier = self._record(target), self.crawl.frontier
        is_unreliable = record.wrong >= MISTAKES and record.wrong > record.right
        if is_unreliable or not self._may_move(fetch.entry, target) or frontier.known([target]).settled:
            return response
        fetch.reply = fetch.document = None  # Like any redirect, it costs no page of the budget.
        can_hold = len(reply.body) < HELD_BYTES
        if can_hold:
            self._held[key_of(document.url)] = (reply, document)
        if can_hold and _is_named_by_title(document, target):
            self._held[key_of(target)] = (reply, document)
        else:
            self.crawl.archive(reply)
        raise self._move(fetch, target, _digest(document))

    def _may_move(self, entry: Entry, target: str) -> bool:
        return self.may_redirect(entry) and not self.crawl.scope.refusal(replace(entry, url=target))

    def _move(self, fetch: Fetch, target: str, digest: bytes | None) -> Refused:
        """The way back is kept in the frontier, so that it outlasts a kill and reaches other workers."""
        frontier, note = self.crawl.frontier, _note(target)
        frontier.save(note, [*(frontier.load(note) or ()), (asdict(fetch.entry), digest)])
        return redirect(fetch, target)

    def _check(self, fetch: Fetch, outcome: Outcome) -> None:
        """Once a canonical address has had its fetch, queue again those of its aliases that were no copies of it."""
        url, document, frontier = fetch.entry.url, fetch.document, self.crawl.frontier
        if document and fetch.reason is Reason.DUPLICATE and fetch.detail == _claim(document):
            self._record(url).note(url, fetch.detail, is_right=True)
        goes_on = outcome.fate is Fate.AGAIN or (
            outcome.fate is Fate.MOVED and key_of(outcome.entry.url) == key_of(url)
        )
        if goes_on or not (aliases := frontier.load(_note(url))):
            return
        frontier.save(_note(url), None)
        for fields, digest in aliases:
            alias = Entry(**fields)
            is_right = document is not None and not document.wall and digest in (None, _digest(document))
            self._record(url).note(alias.url, url, is_right)
            if is_right:
                self._held.pop(key_of(alias.url), None)
            else:
                frontier.requeue([alias])

    def _record(self, url: str) -> _TrackRecord:
        return self._records.setdefault(host_of(url), _TrackRecord())


def _claim(document: Document) -> str | None:
    """The page's canonical address, if that is another one on the same host."""
    url, target = document.url, document.canonical
    if not target or not document.text or document.wall or route_of(url) or route_of(target):
        return None
    return target if host_of(target) == host_of(url) and key_of(target) != key_of(url) else None


def _is_named_by_title(document: Document, target: str) -> bool:
    """On a wiki, an article's other names lie beside its own address, which is made of its title."""
    (path, pairs), (target_path, target_pairs) = _parts(document.url), _parts(target)
    (folder, _, name), (target_folder, _, target_name) = path.rpartition("/"), target_path.rpartition("/")
    if pairs or target_pairs or folder != target_folder or not (folder and name) or document.noindex:
        return False
    return unquote(target_name).replace("_", " ") == re.split(r" [-|–—] ", document.title)[0]


def _parts(url: str) -> tuple[str, list[str]]:
    path, _, query = url.removeprefix(origin_of(url)).partition("?")
    return path, query.split("&") if query else []


def _note(url: str) -> str:
    return f"aliases/http://{url.partition('://')[2].removeprefix('www.')}"


def _digest(document: Document) -> bytes:
    return blake2b(document.text.encode(errors="replace"), digest_size=8).digest()
