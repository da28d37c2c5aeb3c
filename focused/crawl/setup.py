"""Builds a crawl from its arguments and settings, new or resumed. Every mistake is found here, before any request."""

import logging
import time
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from focused.core.chromium import find_browser
from focused.core.config import Config
from focused.core.errors import Mistake
from focused.core.frontier import Frontier, Rules
from focused.core.identity import user_agent
from focused.core.logins import read_logins
from focused.core.overrules import Overrules
from focused.core.reasons import Reason
from focused.core.urls import hostname_of, is_public_suffix
from focused.crawl.background import BackgroundTasks
from focused.crawl.factories import load_relevance, load_strategies, strategy_class
from focused.crawl.guesses import Guesses
from focused.crawl.intake import Intake
from focused.crawl.loop import Crawl
from focused.crawl.navigator import Navigator
from focused.crawl.outage import WITNESSES, OutageDetector
from focused.crawl.pacing import Pacer
from focused.crawl.parts import Parts
from focused.crawl.scope import Scope
from focused.crawl.start import fetched_nothing, given_seeds, inject_seeds
from focused.crawl.throttle import Throttle
from focused.crawl.traps import Traps
from focused.crawl.upkeep import INTERVAL
from focused.crawl.workers import worker_for
from focused.documents.forms.classifier import load_classifier
from focused.documents.reading import reading_options
from focused.relevance.topics.loading import load_topic
from focused.relevance.topics.topic import Topic
from focused.seeds.searcher import Searcher
from focused.storage.database import DATABASE
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.job import (
    JUDGING_SETTINGS,
    Job,
    check_names,
    folder_for,
    languages_to_keep,
    lasting_config,
    lasting_settings,
    read_fields,
)
from focused.storage.recrawl.interlude import conclude
from focused.storage.writer import Store
from focused.strategies.base import Context

logger = logging.getLogger(__name__)


def open_crawl(spider: str, strategy: object, arguments: Mapping[str, Any], config: Config) -> Crawl:
    check_names(arguments)
    fields = read_fields(arguments)
    if not fields.get("topic"):
        raise Mistake(f'the topic argument is missing; try: scrapy crawl {spider} -a topic="coral reefs"')
    topic = load_topic(fields["topic"], config.taxonomy)
    seeds = given_seeds(arguments.get("seeds"), topic)
    strategy = strategy_class(config.strategy or strategy)
    fields["strategy"] = f"{strategy.__module__}.{strategy.__qualname__}"
    folder = folder_for(arguments.get("out"), topic.name, spider, config.crawls_dir)
    is_new = not (folder / DATABASE).exists()
    worker = worker_for(folder, arguments.get("out"), config)
    store = worker.store if worker else Store(folder, config.warc, config.warc_max_bytes)
    try:
        conclude(store)
        given, config = config, lasting_config(store.meta("settings"), config)
        check_tools(config)
        if config.taxonomy != given.taxonomy:
            topic = load_topic(fields["topic"], config.taxonomy)
        job = _job(store, spider, topic, fields, seeds)
        _warn_of_changes(store, job, config)
        rules = rules_for(job, config)
        frontier = worker.join(job, topic, rules, config) if worker else SqliteFrontier(store.db, rules)
        stopped_at = allow_for_the_clock(store)
        if (run := store.meta("run")) and not run["ending"] and isinstance(frontier, SqliteFrontier):
            frontier.hosts.cool_after_kill(stopped_at + 2 * INTERVAL)
        crawl = Crawl(assemble(job, topic, strategy, store, frontier, config))
        inject_seeds(crawl.parts, seeds)
        store.set_meta("job", asdict(job))
        store.set_meta("settings", lasting_settings(config))
        store.set_meta("topic", asdict(topic))
        crawl.commit()
    except BaseException:
        (worker or store).close()
        if is_new and not worker:  # or it would pass for the latest crawl
            store.discard()
        raise
    return crawl


def allow_for_the_clock(store: Store) -> float:
    """If the clock was set back since the last run, so are the stored deadlines. Returns when that run stopped."""
    stopped_at: float = (store.meta("run") or {}).get("updated_at", 0)
    if (ahead := stopped_at - time.time()) > 0:
        store.shift_times(-ahead)
    return min(stopped_at, time.time())


def check_tools(config: Config) -> None:
    if config.extractor == "trafilatura" and not find_spec("trafilatura"):
        raise Mistake('FOCUSED_EXTRACTOR is trafilatura, which needs its extra: pip install ".[trafilatura]"')
    if config.render != "never":
        find_browser(config.browser)
    read_logins(config.logins)
    if config.form_classifier:
        load_classifier(config.form_classifier)
    if config.geoip_db:
        from focused.documents.countries.geoip import open_database

        if database := open_database(config.geoip_db):
            database.close()


def _job(store: Store, spider: str, topic: Topic, fields: Mapping[str, Any], seeds: list[str]) -> Job:
    earlier = store.meta("job")
    if earlier:
        name = store.meta("topic")["name"]
        if (earlier["spider"], name.casefold()) != (spider, topic.name.casefold()):
            raise Mistake(
                f"{store.folder} holds a {earlier['spider']} crawl on {name!r}; "
                "resume it with that spider and topic, or choose another out="
            )
        if bool(earlier["replay"]) != bool(fields.get("replay")):
            kind = "a replayed crawl" if earlier["replay"] else "a crawl of the live web"
            raise Mistake(f"{store.folder} holds {kind}; resume it as such, or choose another out=")
    job = Job(**{"spider": spider, **(earlier or {}), **fields})
    job.named_hosts = sorted({*job.named_hosts, *map(hostname_of, seeds)})
    if not earlier or fetched_nothing(store):
        job.searched = not (seeds or job.replay) and all(map(is_public_suffix, job.domains))
    return job


def _warn_of_changes(store: Store, job: Job, config: Config) -> None:
    earlier = (store.meta("job") or {}) | (store.meta("settings") or {})
    now = {"countries": job.countries, "languages": job.languages, **lasting_settings(config)}
    if changed := [
        name for name in ("countries", "languages", *JUDGING_SETTINGS) if earlier.get(name, now[name]) != now[name]
    ]:
        logger.warning(
            "This run differs from the last in %s. Pages fetched so far are not judged again: "
            "`scrapy rejudge` does that, and another out= starts anew.",
            ", ".join(changed),
        )


def rules_for(job: Job, config: Config) -> Rules:
    return Rules(
        max_pages=job.max_pages,
        max_kept=job.max_kept,
        delay=0.0 if job.replay else config.download_delay,
        per_host=config.concurrent_requests_per_domain,
        host_cap=config.max_pages_per_host,
        site_cap=config.max_pages_per_site,
        site_share=config.site_share if job.searched else 0.0,
        patience=config.patience,
    )


def assemble(job: Job, topic: Topic, strategy: object, store: Store, frontier: Frontier, config: Config) -> Parts:
    """Put the parts together, each with what it had learnt, and give what failed in an earlier run another try."""
    rules = rules_for(job, config)
    language = job.languages[0] if job.languages else topic.language
    searcher = _searcher(job, config, user_agent(config), store.folder, language)
    overrules = Overrules(config)
    traps = Traps(frontier.load("traps") or (), partial(overrules.allows, Reason.TRAP))
    scope = Scope(job, config, config.depth_limit, traps)
    intake, tasks = Intake(frontier, scope, store), BackgroundTasks(searcher, store)
    relevance = load_relevance(topic, config, language)
    context = Context(topic, relevance, config, job.max_pages, searcher.available)
    navigator = Navigator(relevance, load_strategies(strategy, context, job.searched), intake, tasks)
    frontier.revive(everything=True)
    if store.meta("scope") != scope.signature:
        for entries in store.take_refusals():
            intake.add(entries)
        store.set_meta("scope", scope.signature)
    tries = 1 + config.retry_times * config.retry_enabled
    hops = config.redirect_max_times * config.redirect_enabled
    languages = languages_to_keep(job, topic, config)
    guesses = Guesses(overrules, traps, intake, reading_options(config, languages))
    return Parts(
        *(job, topic, config, rules, languages, store, frontier, intake, guesses, navigator, tasks),
        pacer=Pacer(rules.delay, config.download_delay_jitter, tries, hops),
        outages=OutageDetector(0 if job.replay else config.outage_wait, rules.delay, store.last_origins(WITNESSES)),
        throttle=Throttle(config.concurrent_requests, config.max_bytes_per_second),
    )


def _searcher(job: Job, config: Config, agent: str, folder: Path, language: str | None) -> Searcher:
    offline: dict[str, Any] = {"FOCUSED_SEARCH": []} if job.replay else {}
    return Searcher(config | offline, agent, folder / "searches", language, job.countries)
