"""Where a crawl starts: the user's seeds, or else its domains, its archive, or a search."""

from pathlib import Path
from typing import Any

from focused.core.entry import Entry
from focused.core.errors import Mistake
from focused.core.seedlists import read_seeds
from focused.core.urls import is_public_suffix
from focused.crawl.parts import Parts
from focused.relevance.topics.topic import Topic
from focused.storage.replay import first_page
from focused.storage.writer import Store


def given_seeds(argument: Any, topic: Topic) -> list[str]:
    seeds = read_seeds(argument if isinstance(argument, list | tuple) else str(argument)) if argument else []
    return list(dict.fromkeys([*seeds, *(read_seeds(topic.seeds) if topic.seeds else [])]))


def fetched_nothing(store: Store) -> bool:
    """Whether the last run ended with no page at all, so that this one starts over."""
    run = store.meta("run")
    return bool(run and run["ending"] and not run["tally"]["pages"])


def inject_seeds(parts: Parts, seeds: list[str]) -> None:
    """A resumed crawl takes further seeds, and looks for none."""
    job, again = parts.job, fetched_nothing(parts.store)
    earlier = parts.store.meta("job") or {}
    if not seeds and (again or job.domains != earlier.get("domains")):
        homes = [domain for domain in job.domains if not is_public_suffix(domain)]
        seeds = read_seeds(homes) if homes else []
    entries = [Entry(url, 1.0) for url in seeds]
    if not entries and (again or not parts.frontier.load("sown")):
        entries = _found_seeds(parts)
    if again:
        parts.frontier.requeue(parts.intake.admit(entries))
    else:
        parts.intake.add(entries)
    parts.frontier.save("sown", True)


def _found_seeds(parts: Parts) -> list[Entry]:
    job, searcher = parts.job, parts.tasks.searcher
    if job.replay:
        return [Entry(url, 1.0) for source in job.replay for url in _first_pages(source)]
    if not searcher.available:
        raise Mistake("there are no seeds, and FOCUSED_SEARCH is none; pass -a seeds=URL,URL or a file of them")
    from focused.seeds.detector import find_seeds

    seeds = find_seeds(parts.topic, parts.navigator.relevance, searcher, parts.config.search_results, None, job.domains)
    return [Entry(seed.url, seed.score, anchor=seed.title) for seed in seeds]


def _first_pages(source: str) -> list[str]:
    if source == "demo":
        from focused.crawl import demo

        return demo.seeds()
    return [url] if (url := first_page(Path(source))) else []
