"""Builds a crawl from its arguments and settings, new or resumed. Every mistake is found here, before any request."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from scrapy.settings import BaseSettings

from focused.core.chromium import find_browser
from focused.core.config import read_config
from focused.core.errors import Mistake
from focused.core.frontier import Frontier, Rules
from focused.core.urls import hostname_of, is_public_suffix
from focused.crawl.background import Errands
from focused.crawl.factories import load_relevance, load_strategies, strategy_class
from focused.crawl.intake import Intake
from focused.crawl.loop import Crawl
from focused.crawl.navigator import Navigator
from focused.crawl.outage import WITNESSES, Watch
from focused.crawl.pacing import Pacer
from focused.crawl.scope import Scope
from focused.crawl.start import came_to_nothing, given_seeds, sow
from focused.crawl.throttle import Throttle
from focused.crawl.traps import Traps
from focused.crawl.upkeep import INTERVAL
from focused.crawl.workers import worker_for
from focused.documents.forms.classifier import load_classifier
from focused.relevance.topics.loading import load_topic
from focused.relevance.topics.topic import Topic
from focused.seeds.searcher import Searcher
from focused.storage.database import DATABASE, read_meta, write_meta
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.job import Job, check_names, folder_for, read_fields
from focused.storage.recrawl.interlude import conclude
from focused.storage.writer import Store
from focused.strategies.base import Context

logger = logging.getLogger(__name__)
Loop = TypeVar("Loop", bound=Crawl)

# They decide what a crawl holds, so a recrawl takes them over and a resume with others says so.
JUDGING_SETTINGS = tuple(f"FOCUSED_{name}" for name in ("RELEVANCE", "ENCODER", "KEEP_THRESHOLD", "EXTRACTOR"))
LASTING_SETTINGS = (
    *JUDGING_SETTINGS,
    *(f"FOCUSED_{name}" for name in ("ALLOW", "DENY", "EXCLUDE_DOMAINS", "ALLOW_PRIVATE", "TRUST_SEEDS")),
    *("FOCUSED_CLASSIFIER", "FOCUSED_MEDIA", "FOCUSED_RENDER", "DEPTH_LIMIT"),
)


def open_crawl(spider: str, strategy: object, arguments: Mapping[str, Any], settings: BaseSettings) -> Crawl:
    check_names(arguments)
    config, fields = read_config(settings), read_fields(arguments)
    if not fields.get("topic"):
        raise Mistake(f'the topic argument is missing; try: scrapy crawl {spider} -a topic="coral reefs"')
    topic = load_topic(fields["topic"], config["FOCUSED_TAXONOMY"])
    seeds = given_seeds(arguments.get("seeds"), topic)
    check_tools(config)
    strategy = strategy_class(config["FOCUSED_STRATEGY"] or strategy)
    fields["strategy"] = f"{strategy.__module__}.{strategy.__qualname__}"
    folder = folder_for(arguments.get("out"), topic.name, spider, config["FOCUSED_CRAWLS_DIR"])
    is_new = not (folder / DATABASE).exists()
    worker = worker_for(folder, arguments.get("out"), config)
    store = worker.store if worker else Store(folder, config["FOCUSED_WARC"], config["FOCUSED_WARC_MAX_BYTES"])
    try:
        conclude(store)
        job = _job(store, spider, topic, fields, seeds)
        _warn_of_changes(store, job, config)
        rules = rules_for(job, config, settings)
        frontier = worker.join(job, topic, rules) if worker else SqliteFrontier(store.db, rules)
        if (run := read_meta(store.db, "run")) and not run["ending"] and isinstance(frontier, SqliteFrontier):
            frontier.hosts.cool_after_kill(run["updated_at"] + 2 * INTERVAL)
        crawl: Crawl = assemble(job, topic, strategy, store, frontier, settings)
        sow(crawl, seeds)
        write_meta(store.db, "job", asdict(job))
        write_meta(store.db, "settings", {name: config.get(name, settings[name]) for name in LASTING_SETTINGS})
        write_meta(store.db, "topic", asdict(topic))
        crawl.commit()
    except BaseException:
        (worker or store).close()
        if is_new and not worker:  # or it would pass for the latest crawl
            store.discard()
        raise
    return crawl


def check_tools(config: Mapping[str, Any]) -> None:
    if config["FOCUSED_EXTRACTOR"] == "trafilatura" and not find_spec("trafilatura"):
        raise Mistake('FOCUSED_EXTRACTOR is trafilatura, which needs its extra: pip install ".[trafilatura]"')
    if config["FOCUSED_RENDER"] != "never":
        find_browser(config["FOCUSED_BROWSER"])
    if config["FOCUSED_FORM_CLASSIFIER"]:
        load_classifier(config["FOCUSED_FORM_CLASSIFIER"])
    if config["FOCUSED_GEOIP_DB"]:
        from focused.documents.countries.geoip import open_database

        if database := open_database(config["FOCUSED_GEOIP_DB"]):
            database.close()


def _job(store: Store, spider: str, topic: Topic, fields: Mapping[str, Any], seeds: list[str]) -> Job:
    earlier = read_meta(store.db, "job")
    if earlier:
        name = read_meta(store.db, "topic")["name"]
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
    if not earlier or came_to_nothing(store):
        job.searched = not (seeds or job.replay) and all(map(is_public_suffix, job.domains))
    return job


def _warn_of_changes(store: Store, job: Job, config: Mapping[str, Any]) -> None:
    earlier = (read_meta(store.db, "job") or {}) | (read_meta(store.db, "settings") or {})
    now = {"countries": job.countries, "languages": job.languages, **{name: config[name] for name in JUDGING_SETTINGS}}
    if changed := [name for name, value in now.items() if earlier.get(name, value) != value]:
        logger.warning(
            "This run differs from the last in %s. Pages fetched so far are not judged again: "
            "`scrapy export` can filter them, and another out= starts anew.",
            ", ".join(changed),
        )


def rules_for(job: Job, config: Mapping[str, Any], settings: BaseSettings) -> Rules:
    return Rules(
        max_pages=job.max_pages,
        max_kept=job.max_kept,
        delay=0.0 if job.replay else settings.getfloat("DOWNLOAD_DELAY"),
        per_host=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
        host_cap=config["FOCUSED_MAX_PAGES_PER_HOST"],
        site_cap=config["FOCUSED_MAX_PAGES_PER_SITE"],
        site_share=config["FOCUSED_SITE_SHARE"] if job.searched else 0.0,
        patience=config["FOCUSED_PATIENCE"],
    )


def assemble(
    job: Job,
    topic: Topic,
    strategy: object,
    store: Store,
    frontier: Frontier,
    settings: BaseSettings,
    kind: type[Loop] = Crawl,  # type: ignore[assignment]
) -> Loop:
    """Put the parts together, each with what it had learnt, and give what failed in an earlier run another try."""
    config = read_config(settings)
    rules = rules_for(job, config, settings)
    language = job.languages[0] if job.languages else topic.language
    searcher = _searcher(job, config, settings["USER_AGENT"], store.folder, language)
    traps = Traps(frontier.load("traps") or ())
    scope = Scope(job, config, settings.getint("DEPTH_LIMIT"), traps)
    intake, errands = Intake(frontier, scope, store), Errands(searcher, store)
    relevance = load_relevance(topic, config, language, settings)
    context = Context(topic, relevance, config, job.max_pages, searcher.available)
    navigator = Navigator(relevance, load_strategies(strategy, context, job.searched), intake, errands)
    frontier.revive(everything=True)
    if read_meta(store.db, "scope") != scope.signature:
        for entries in store.take_refusals():
            intake.add(entries)
        write_meta(store.db, "scope", scope.signature)
    tries = 1 + settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
    hops = settings.getint("REDIRECT_MAX_TIMES") * settings.getbool("REDIRECT_ENABLED")
    return kind(
        *(job, topic, config, rules, store, frontier, scope, traps, intake, navigator, errands),
        pacer=Pacer(rules.delay, settings.getfloat("DOWNLOAD_DELAY_JITTER"), tries, hops),
        watch=Watch(0 if job.replay else config["FOCUSED_OUTAGE_WAIT"], rules.delay, store.last_origins(WITNESSES)),
        throttle=Throttle(settings.getint("CONCURRENT_REQUESTS"), config["FOCUSED_MAX_BYTES_PER_SECOND"]),
        languages=_languages_to_keep(job, topic, config),
        free_before=frontier.tally().free,
    )


def _searcher(job: Job, config: Mapping[str, Any], agent: str, folder: Path, language: str | None) -> Searcher:
    offline: dict[str, Any] = {"FOCUSED_SEARCH": []} if job.replay else {}
    return Searcher({**config, **offline}, agent, folder / "searches", language, job.countries)


def _languages_to_keep(job: Job, topic: Topic, config: Mapping[str, Any]) -> list[str]:
    """A topic's own language says what its user reads, unless that is the web's common one or they asked for more."""
    wants_many = job.countries or config["FOCUSED_ENCODER"] != "english"
    return job.languages or ([topic.language] if topic.language and topic.language != "en" and not wants_many else [])
