"""Builds a recrawl from a crawl's folder: its topic, its strategy, and the pages that are due."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from focused.core.config import Config
from focused.core.entry import Entry
from focused.core.errors import Mistake
from focused.core.urls import hostname_of
from focused.crawl.recrawl.loop import Recrawl
from focused.crawl.setup import allow_for_the_clock, assemble, check_tools, rules_for
from focused.crawl.start import given_seeds
from focused.relevance.topics.topic import Topic
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.job import Job, check_names, lasting_config, read_fields
from focused.storage.reader import CrawlFolder, find_folder
from focused.storage.recrawl.interlude import conclude, put_aside
from focused.storage.recrawl.ledger import Ledger
from focused.storage.writer import Store

NEW_SHARE, LEAST_NEW = 0.2, 50  # pages for new links, beyond those that are due: of the crawl's max_pages


def open_recrawl(arguments: Mapping[str, Any], config: Config) -> Recrawl:
    check_names(arguments)
    fields = read_fields(arguments)
    if not arguments.get("out"):
        raise Mistake("the out argument is missing; try: scrapy crawl recrawl -a out=crawls/NAME")
    folder = find_folder(str(arguments["out"]), config.crawls_dir)
    with CrawlFolder(folder) as earlier:
        if not earlier.meta("job"):
            raise Mistake(f"the crawl in {folder} has not begun, so there is nothing to refresh")
        job, topic = Job(**earlier.meta("job")), Topic(**earlier.meta("topic"))
        config = lasting_config(earlier.meta("settings"), config)
    check_tools(config)
    if fields.get("topic", job.topic).casefold() not in (job.topic.casefold(), topic.name.casefold()):
        raise Mistake(f"{folder} holds a crawl on {topic.name!r}; a recrawl keeps that topic, so leave topic out")
    seeds = given_seeds(arguments.get("seeds"), replace(topic, seeds=[]))
    store = Store(folder, config.warc, config.warc_max_bytes)
    try:
        conclude(store)
        allow_for_the_clock(store)
        ledger = Ledger(store)
        ledger.begin()
        due = ledger.due(config.recrawl_all)
        budget = len(due) + max(int(NEW_SHARE * job.max_pages), LEAST_NEW)
        hosts = [*job.named_hosts, *map(hostname_of, seeds)]
        job = replace(job, **{"max_pages": budget, "max_kept": 0, **fields}, named_hosts=hosts, searched=False)
        put_aside(store)
        frontier = SqliteFrontier(store.db, rules_for(job, config))
        # The crawl's strategy follows new links, but it sets off on no search of its own.
        quiet = config | {"FOCUSED_SEARCH": "none"}
        crawl = Recrawl(assemble(job, topic, config.strategy or job.strategy, store, frontier, quiet))
        frontier.requeue([*crawl.parts.intake.admit(Entry(url, 1.0) for url in seeds), *due])
        crawl.commit()
    except BaseException:
        store.close()
        raise
    return crawl
