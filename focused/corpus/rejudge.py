"""Reads and judges every fetched page again, with no request. It is one transaction, so a kill changes nothing."""

import logging
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from isal import isal_zlib

from focused.core.config import DEFAULTS, Config
from focused.core.document import Document
from focused.core.errors import Mistake
from focused.core.words import link_words
from focused.corpus.judging import Judging
from focused.corpus.pages import Change, Moved, Pages, reading
from focused.corpus.profiles import Profiles
from focused.corpus.revising import Revision, commit, opened, revise
from focused.documents.parallel import parallel_map
from focused.documents.reading import Options, reading_options
from focused.documents.simhash import fingerprint
from focused.relevance.base import Judgement, Relevance
from focused.relevance.build import build_relevance
from focused.relevance.classifier.model import with_classifier
from focused.relevance.collective.profile import Profile
from focused.relevance.topics.examples import load_examples
from focused.relevance.topics.loading import load_topic
from focused.storage.archived import archived_fetch
from focused.storage.corpus import CorpusWriter, fetch_row, read_profile, save_profile, unread_fetches
from focused.storage.duplicates import Duplicates
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.job import lasting_settings
from focused.storage.reader import CrawlFolder
from focused.storage.snapshot import discard_snapshots, restore_snapshot, take_snapshot
from focused.storage.writer import Store

logger = logging.getLogger(__name__)

RELEARNT_PAGES = 500  # from which the crawl's own model learns a new topic
PARENT_SHARE = 0.3  # of a waiting link's new score; the rest is its words' similarity to the topic
_NOT_READ = ("relevance", "fetched_at", "depth", "parent", "anchor", "country", "country_evidence")  # of a line


class Reading(NamedTuple):
    profile: bytes
    facts: dict[str, Any]
    line: bytes | None  # the fields that come from reading, compressed, for a page that has a line
    document: Document | None  # where the whole text is needed to judge it


def rejudge(
    folder: Path | str,
    config: Config = DEFAULTS,
    topic: str | None = None,
    preview: bool = False,
    keep_marks: bool = False,
) -> Change:
    """The settings that `config` was given replace the crawl's own. Marks hold for one topic, unless `keep_marks`."""
    with opened(folder := Path(folder)) as (store, frontier):
        pages = Pages.read(folder, store.db, config)
        if not any(folder.glob("crawl-*.warc.gz")):
            logger.warning("%s has no archive, so its pages are judged by the passages that the crawl noted", folder)
        if not preview:
            take_snapshot(store)
        is_new_topic = topic is not None and _change_topic(store, pages, topic, keep_marks)
        if is_new_topic and "FOCUSED_CLASSIFIER" not in config.given:
            config |= {"FOCUSED_CLASSIFIER": ""}  # it was trained for the old topic
        pages, writer = Pages.read(folder, store.db, config), CorpusWriter(store)
        relevance = _relevance(pages, frontier, is_new_topic)
        if is_new_topic:
            writer.forget_what_was_learnt()
        frontier.save(f"relevance/{relevance.name}", relevance.state())  # its examples count below
        _read_again(pages, writer, relevance)
        pages = Pages.read(folder, store.db, config)
        scores = Judging(pages, store.db).scores()
        if is_new_topic:  # a page of which nothing is left to judge by has no claim to the new topic
            scores = dict.fromkeys(pages.by_key, 0.0) | scores
        if preview:
            return pages.preview(pages.decide(scores))
        change = Revision(pages, pages.decide(scores), writer, Duplicates(frontier)).complete(parallel=True)
        if is_new_topic:
            _relearn(pages, store, relevance)
            frontier.save(f"relevance/{relevance.name}", relevance.state())
            store.set_meta("lexicon", dict(relevance.lexicon()))
        if is_new_topic or pages.config.classifier != (store.meta("settings") or {}).get("FOCUSED_CLASSIFIER", ""):
            writer.rescore_links(partial(_link_scores, relevance))
            frontier.hosts.changed.update(writer.hosts())
        frontier.save("rejudged", True)
        store.set_meta("settings", lasting_settings(pages.config))
        store.set_meta("run", store.meta("run") | {"relevance": relevance.name})
        store.set_meta("provisional", None)
        commit(store, frontier)
        discard_snapshots(folder, but=store.meta("snapshot"))
    return change


def undo_rejudge(folder: Path | str) -> Change:
    """Marks that were made since then stay, if the topic did."""
    with opened(folder := Path(folder)) as (store, _):
        before = Pages.read(folder, store.db)
        restore_snapshot(store)
    revise(folder)
    with reading(folder) as (after, _):
        return Change(after.kept, _only_in(after, before), _only_in(before, after))


def _only_in(pages: Pages, others: Pages) -> list[Moved]:
    kept = {page.key for page in others.all if not page.reason}
    return [Moved(page.url, page.title, page.relevance) for page in pages.all if not (page.reason or page.key in kept)]


def _change_topic(store: Store, pages: Pages, words: str, keep_marks: bool) -> bool:
    if not words.strip():
        raise Mistake('the topic needs some words, such as --topic "coral reefs"')
    if (topic := load_topic(words, pages.config.taxonomy)) == pages.topic:
        return False
    store.set_meta("topic", asdict(topic))
    store.set_meta("job", store.meta("job") | {"topic": words.strip()})
    if not keep_marks and topic.name.casefold() != pages.topic.name.casefold():
        store.set_meta("marks_topic", topic.name)
        if pages.marks:
            logger.warning(
                "%d marks were made for the old topic, and are set aside; see --keep-marks", len(pages.marks)
            )
    return True


def _relevance(pages: Pages, frontier: SqliteFrontier, is_new_topic: bool) -> Relevance:
    topic, config, fetch = pages.topic, pages.config, partial(_archived_documents, pages.folder)
    examples = [
        load_examples(group, fetch) if is_new_topic else [] for group in (topic.examples, topic.counterexamples)
    ]
    relevance = build_relevance(topic, config, next(iter(pages.job.languages), None), *examples)
    if not is_new_topic:
        names = (relevance.name, "semantic", "lexical")
        if state := next(filter(None, (frontier.load(f"relevance/{name}") for name in names)), None):
            relevance.restore(state)
    return with_classifier(relevance, config.classifier, config) if config.classifier else relevance


def _archived_documents(folder: Path, urls: list[str]) -> list[Document]:
    with CrawlFolder(folder) as crawl:
        documents = {url: crawl.document(url) for url in urls}
    for url in (url for url, document in documents.items() if not document):
        logger.warning("The example %s is left out: the archive lacks it, and nothing is fetched", url)
    return list(filter(None, documents.values()))


def _read_again(pages: Pages, writer: CorpusWriter, relevance: Relevance) -> None:
    db, config, topic = writer.db, pages.config, pages.topic
    needs_text = bool(topic.exclude or topic.translations or config.classifier)
    ids = sorted([*(page.id for page in pages.all), *([] if pages.job.countries else unread_fetches(db))])
    read = partial(_read, pages.folder, reading_options(config, pages.languages), needs_text)

    def rows() -> Iterator[dict[str, Any]]:
        return (fetch_row(db, fetch_id) | {"links": None} for fetch_id in ids)

    unarchived = []
    for row, found in zip(rows(), parallel_map(read, rows(), total=len(ids)), strict=True):
        if found:
            writer.reread(row["id"], row["key"], found.facts, found.line)
            profile = _judged(found.profile, found.document, relevance) if found.document else found.profile
            save_profile(db, row["key"], row["id"], profile)
        elif row["key"] in pages.by_key:
            unarchived.append(pages.by_key[row["key"]])
    profiles = Profiles(pages, db, unarchived)
    for key, each in zip(profiles.keys, profiles, strict=True):
        document = Document(each.url, "", each.page.title, " ".join(each.page[1:]), language=each.language)
        save_profile(db, key, pages.by_key[key].id, _judged(each.pack(), document, relevance))


def _judged(profile: bytes, document: Document, relevance: Relevance) -> bytes:
    return replace(Profile.unpack(profile), online=relevance.judge(document).relevance).pack()


def _read(folder: Path, options: Options, needs_text: bool, row: dict[str, Any]) -> Reading | None:
    if not ((fetch := archived_fetch(folder, options, row)) and fetch.document):
        return None
    document, line = fetch.document, None
    if not (document.text or document.unreadable) or (row["relevance"] is None and (document.wall or document.noindex)):
        return None
    if row["simhash"] is not None and row["reason"] in (None, "off_topic"):  # it has had a line
        fetch.judgement = Judgement(0, 0, follow=True, keep=True)
        fetch.simhash = fingerprint(document) if document.text else fetch.simhash
        fields = {name: value for name, value in fetch.page_fields().items() if name not in _NOT_READ}
        line = isal_zlib.compress(orjson.dumps(fields))
    profile = Profile.of(document, row["anchor"], 0.5)
    facts = {"title": document.title, "language": document.language, "content_type": document.content_type}
    whole = replace(document, text=document.text or profile.page.lead, links=[], blocks=[]) if needs_text else None
    return Reading(profile.pack(), facts, line, whole)


def _relearn(pages: Pages, store: Store, relevance: Relevance) -> None:
    for page in [page for page in pages.all if page.has_profile][:RELEARNT_PAGES]:
        title, *passages = Profile.unpack(read_profile(store.db, page.key) or b"").page
        relevance.judge(Document(page.url, "", title, " ".join(passages), language=page.language))


def _link_scores(relevance: Relevance, links: list[tuple[str, str, float]]) -> list[float]:
    similarities = relevance.similarities([link_words(anchor, url) for url, anchor, _ in links])
    return [(1 - PARENT_SHARE) * own + PARENT_SHARE * link[2] for own, link in zip(similarities, links, strict=True)]
