"""Traps, walls and duplicates are guesses. Here each is made, unless the user has overruled it, and tried again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.overrules import Overrules
from focused.core.reasons import WALLS, Reason, Refused
from focused.core.urls import host_of
from focused.crawl.intake import Intake
from focused.crawl.placeholders import Placeholders
from focused.crawl.traps import Traps, detail_of
from focused.documents.reading import Options
from focused.storage.duplicates import Duplicates
from focused.storage.fetch import Fetch
from focused.storage.guesses import RefusedPage, refused_pages, take_trapped, withdraw
from focused.storage.marks import read_marks
from focused.storage.reader import CrawlFolder

PROBE_EVERY = 50  # pages, while other links wait
LAST_PROBES = 40  # for each host in a run, once no other link waits
WALLED_PAGES, WALLED_HOSTS = 3, 20  # a resume probes the hosts where a wall has cost at least this, and so many of them


class Guesses:
    def __init__(self, overrules: Overrules, traps: Traps, intake: Intake, options: Options) -> None:
        self.overrules, self.traps, self.intake = overrules, traps, intake
        self.options = options
        self.frontier, self.store = intake.frontier, intake.store
        self.placeholders = Placeholders(self.frontier.load("placeholders") or ())
        self.duplicates = Duplicates(
            self.frontier, lambda url: fetch.document if (fetch := self.archived(url)) else None
        )
        self._pages = 0
        self._last_probes: Counter[str] = Counter()
        self._behind: dict[str, list[Entry]] = {}  # by a probe's URL, the other pages behind the same wall

    def archived(self, url: str) -> Fetch | None:
        """A committed page, from the archive. Any thread may call this."""
        with CrawlFolder(self.store.folder) as folder:
            return folder.archived_fetch(url, self.options)

    def check_wall(self, document: Document) -> None:
        if document.wall and not self.overrules.allows(document.wall, document.url):
            raise Refused(document.wall)
        document.wall = None

    def check_page(self, fetch: Fetch, new_links: Iterable[str]) -> None:
        """Compares a page with its site's others. Raises `Refused` for a placeholder, or a trap's empty page."""
        document, url = fetch.document, fetch.entry.url
        assert document
        known = len(self.placeholders.known)
        is_placeholder = self.placeholders.observe(document)
        if len(self.placeholders.known) > known:
            self.frontier.save("placeholders", list(self.placeholders.known))
        self._check_trap(fetch.entry, document, new_links)
        if is_placeholder and not self.overrules.allows(Reason.PLACEHOLDER, url):
            raise Refused(Reason.PLACEHOLDER)
        self.frontier.requeue(self._behind.pop(url, []))

    def check_duplicate(self, fetch: Fetch) -> None:
        self.duplicates.check(fetch, self.overrules.allows(Reason.DUPLICATE, fetch.entry.url))

    def probe_traps_at_last(self) -> bool:
        """No other link waits, so those that are held back get their chance. Returns whether any was queued."""
        if not self.traps.suspects:
            return False
        if not self.traps.lenient:
            self.traps.lenient = True
            if sum(map(self._release, list(self.traps.suspects))):
                return True
        for pattern in self.traps.suspects:
            if self._last_probes[host := pattern.partition("/")[0]] < LAST_PROBES and self._probe(pattern):
                self._last_probes[host] += 1
                return True
        return False

    def probe_walls(self) -> None:
        """At the start of a run, asks again for one page behind each wall. If it comes, the others follow."""
        behind: defaultdict[tuple[str, Reason], list[Entry]] = defaultdict(list)
        for page in refused_pages(self.store.db, WALLS - {Reason.BOT_CHALLENGE}):
            if not self.overrules.allows(page.reason, page.entry.url):
                behind[host_of(page.entry.url), page.reason].append(page.entry)
        for probe, *others in sorted(behind.values(), key=len, reverse=True)[:WALLED_HOSTS]:
            if len(others) + 1 >= WALLED_PAGES:
                self._behind[probe.url] = others
                self.frontier.requeue([probe])

    def withdraw_placeholders(self) -> None:
        """At the end of a run, refuses the first few pages that gave a notice as well. Commit straight after."""
        pages, allows = self.placeholders.too_early, self.overrules.allows
        urls = {url: is_sure for url, is_sure in pages.items() if not allows(Reason.PLACEHOLDER, url)}
        for url in withdraw(self.store, urls):
            self.duplicates.forget(url)
            self.frontier.count_kept(-1)

    def appeals(self) -> Iterator[RefusedPage]:
        """The fetched pages whose refusal no longer stands: it is overruled, or they have lost their original."""
        marks = read_marks(self.store.folder)
        reasons = {*WALLS, Reason.TRAP, Reason.DUPLICATE, *[Reason.OFF_TOPIC] * self.overrules.keeps_any}
        for page in refused_pages(self.store.db, reasons):
            url, reason = page.entry.url, page.reason
            if reason is Reason.OFF_TOPIC:
                is_void = self.overrules.keeps(url)
            else:
                is_orphan = reason is Reason.DUPLICATE and not self.duplicates.still_holds(page.detail, page.simhash)
                is_void = is_orphan or self.overrules.allows(reason, url)
            if is_void and marks.get(url) is not False and not self.intake.scope.refusal(page.entry):
                yield page

    def _check_trap(self, entry: Entry, document: Document, new_links: Iterable[str]) -> None:
        traps = self.traps
        if traps.exempt(entry.url):
            return
        suspect, is_self_made, before = traps.suspect_of(entry.url), traps.is_self_made(entry), len(traps.suspects)
        has_news = traps.observe(document, new_links)
        traps.probes.discard(entry.url)
        if len(traps.suspects) != before:
            self.frontier.save("traps", list(traps.suspects))
        if suspect and suspect not in traps.suspects:
            self._release(suspect)
        self._pages += 1
        if traps.suspects and not self._pages % PROBE_EVERY:
            self._probe(list(traps.suspects)[self._pages // PROBE_EVERY % len(traps.suspects)])
        if suspect and is_self_made and not has_news:
            raise Refused(Reason.TRAP, detail_of(suspect))

    def _probe(self, pattern: str) -> bool:
        entries = take_trapped(self.store.db, detail_of(pattern), limit=1)
        self.traps.probes.update(entry.url for entry in entries)
        self.frontier.requeue(self.intake.admit(entries))
        return bool(entries)

    def _release(self, pattern: str) -> int:
        entries = self.intake.admit(take_trapped(self.store.db, detail_of(pattern)))
        self.frontier.requeue(entries)
        return len(entries)
