"""Correcting one crawl's corpus: marks, the review, the audit, clusters, and judging again."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from focused.core.config import Config
from focused.core.errors import Failure, Mistake
from focused.core.urls import key_of
from focused.corpus.audit import Audit
from focused.corpus.clusters import Cluster, find_clusters
from focused.corpus.marking import judged_url, mark
from focused.corpus.pages import Change
from focused.corpus.rejudge import rejudge, undo_rejudge
from focused.corpus.review import Question, Review
from focused.operations.crawl import CrawlView
from focused.operations.review import ReviewState, Sitting
from focused.storage.marks import PERSON, read_marks

T = TypeVar("T")
MOMENT = 0.1  # seconds


class StillWorking(Failure):
    """The work goes on in the background. The same call, made again, asks after it."""


class Curator:
    """Thread-safe: all work is done in order on one thread. A call waits `patience` seconds for it, or to its end."""

    def __init__(self, path: Path, config: Config, patience: float | None = None) -> None:
        self._path, self._config, self._patience = path, config, patience
        self._worker, self._lock = ThreadPoolExecutor(1, "curator"), threading.Lock()
        self._reads: dict[Hashable, Future[Any]] = {}
        self._sittings: dict[bool, Sitting] = {}
        self._clusters: dict[str, Cluster] = {}
        self._ruled_out: dict[str, dict[str, bool | None]] = {}  # by cluster, its pages' earlier verdicts
        self._clustered: object = None  # the state of the crawl for which the clusters hold
        self._rejudged: Change | Exception | None = None

    def close(self) -> None:
        self._worker.shutdown()

    def mark(self, url: str, verdict: bool | None) -> Change:
        """None takes a mark back."""
        url = judged_url(self._path, url)
        return self._write("saving the mark", lambda: mark(self._path, {url: verdict}))

    def state(self, audit: bool = False, allow_interim: bool = False) -> ReviewState:
        """With `allow_interim`, the next question does not wait for a large corpus to be corrected."""
        interim = allow_interim and (sitting := self._sittings.get(audit)) and sitting.interim
        try:
            return self._read("reading the pages", lambda: self._sitting(audit).state(), audit, briefly=bool(interim))
        except StillWorking:
            if not interim:
                raise
            return interim

    def answer(self, url: str, verdict: bool | None, audit: bool = False, by: str = PERSON) -> None:
        """Returns once the mark is saved. The corpus is corrected in the background."""
        try:
            self._write("saving the answer", lambda: self._sitting(audit).answer(url, verdict, by))
        finally:
            self._worker.submit(lambda: self._sitting(audit).apply())  # if it fails, `state` tries again and says why

    def undo(self, audit: bool = False) -> None:
        self._write("taking the answer back", lambda: self._sitting(audit).undo())

    def ask(self, judge: Callable[[Question], bool | None], questions: int, audit: bool = False) -> Change:
        """Puts questions to `judge`, on the caller's thread, and corrects the corpus once at the end."""
        asker = Audit(self._path, self._config) if audit else Review(self._path, self._config)
        while asker.answered < questions and (question := asker.question()):
            asker.answer(question.url, judge(question))
        return asker.apply()

    def clusters(self) -> list[tuple[str, Cluster, bool]]:
        """Each with an id, and whether it is ruled out. Ruling one out leaves the others as they are."""
        return self._read("grouping the pages", self._read_clusters, "clusters")

    def rule_out(self, cluster: str, out: bool) -> None:
        self._write("marking the pages", lambda: self._rule_out(cluster, out))

    def rejudge(self, topic: str | None = None, threshold: float | None = None, preview: bool = False) -> Change:
        config = self._config | ({} if threshold is None else {"FOCUSED_KEEP_THRESHOLD": threshold})

        def work() -> Change:
            return rejudge(self._path, config, topic, preview=preview)

        if not preview:
            return self._write("judging the pages again", lambda: self._remember(work))
        version = repr(CrawlView(self._path).overview())
        return self._read("judging the pages again", work, (topic, threshold, version), keep=True)

    def undo_rejudge(self) -> Change:
        def work() -> Change:
            self._start_over()
            return undo_rejudge(self._path)

        return self._write("restoring the corpus", work)

    def last_rejudge(self) -> Change | Exception | None:
        """What the last `rejudge` here changed, or its error."""
        return self._read("judging the pages again", lambda: self._rejudged, "rejudged")

    def _write(self, doing: str, work: Callable[[], T]) -> T:
        with self._lock:
            future, self._reads = self._worker.submit(work), {}  # what was read before is stale after this
        return _result(future, doing, self._patience)

    def _read(self, doing: str, work: Callable[[], T], key: Hashable, briefly: bool = False, keep: bool = False) -> T:
        """A call joins an earlier one with the same key. With `keep`, it does so even after that one has returned."""
        with self._lock:
            future: Future[T] = self._reads.get(key) or self._worker.submit(work)
            self._reads = {other: read for other, read in self._reads.items() if not read.done()} | {key: future}
        try:
            return _result(future, doing, MOMENT if briefly else self._patience)
        finally:
            if future.done() and not keep:
                with self._lock:
                    self._reads.pop(key, None)

    def _sitting(self, audit: bool) -> Sitting:
        if audit not in self._sittings:
            self._sittings[audit] = Sitting(self._path, self._config, audit)
        return self._sittings[audit]

    def _read_clusters(self) -> list[tuple[str, Cluster, bool]]:
        overview = CrawlView(self._path).overview()
        is_held = overview and overview.running and self._clusters  # or they would move under the user's pointer
        if overview != self._clustered and not is_held:
            ruled_out = {name: cluster for name, cluster in self._clusters.items() if name in self._ruled_out}
            self._clusters = {_id_of(cluster): cluster for cluster in find_clusters(self._path)} | ruled_out
            self._clustered = overview
        return [(name, cluster, name in self._ruled_out) for name, cluster in self._clusters.items()]

    def _rule_out(self, name: str, out: bool) -> None:
        if name not in self._clusters:
            raise Mistake("the clusters have changed; reload the page")
        if out and name not in self._ruled_out:
            urls, earlier = self._clusters[name].urls, read_marks(self._path)
            self._ruled_out[name] = {url: earlier.get(url) for url in urls}
            mark(self._path, dict.fromkeys(urls, False))
        elif not out:
            mark(self._path, self._ruled_out.pop(name, {}))
        self._clustered = CrawlView(self._path).overview()

    def _remember(self, work: Callable[[], Change]) -> Change:
        self._start_over()
        try:
            self._rejudged = change = work()
        except Exception as error:
            self._rejudged = error
            raise
        return change

    def _start_over(self) -> None:
        self._sittings, self._clusters, self._ruled_out, self._clustered, self._rejudged = {}, {}, {}, None, None


def _result(future: Future[T], doing: str, seconds: float | None) -> T:
    if not wait([future], seconds).done:
        raise StillWorking(doing)
    return future.result()


def _id_of(cluster: Cluster) -> str:
    return f"{sum(map(key_of, cluster.urls)) % 2**48:x}"
