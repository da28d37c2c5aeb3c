"""The relevance model and the strategies that the settings ask for."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from focused.core.config import Config
from focused.core.errors import Mistake
from focused.crawl.navigator import note_name
from focused.relevance.base import Relevance
from focused.relevance.build import build_relevance
from focused.relevance.topics.topic import Topic
from focused.storage.reader import CrawlFolder
from focused.strategies.base import Context, Strategy


def load_relevance(topic: Topic, config: Config, language: str | None) -> Relevance:
    threadpool_limits(1, "blas")  # our products are tiny, and idle BLAS threads spin on every core
    examples, counterexamples = [], []
    if topic.examples or topic.counterexamples:
        from focused.crawl.child import fetch_documents
        from focused.relevance.topics.examples import load_examples

        fetch = partial(fetch_documents, config=config)
        examples, counterexamples = load_examples(topic.examples, fetch), load_examples(topic.counterexamples, fetch)
    relevance = build_relevance(topic, config, language, examples, counterexamples)
    if config.classifier:
        from focused.relevance.classifier.model import with_classifier

        return with_classifier(relevance, config.classifier, config)
    return relevance


def strategy_class(name: Any) -> type[Strategy]:
    try:
        found = resolve_name(name) if isinstance(name, str) else name
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise Mistake(f"the strategy {name!r} cannot be loaded: {error} (is its folder on PYTHONPATH?)") from None
    if not (isinstance(found, type) and issubclass(found, Strategy)):
        raise Mistake(f"the strategy {name!r} is no subclass of focused.strategies.base.Strategy")
    return found


def load_strategies(name: object, context: Context, searched: bool) -> list[Strategy]:
    """The spider's own strategy, then its advisers."""
    config = context.settings
    own = strategy_class(name)(context)
    if config.deepweb_rankers and hasattr(own, "inherit"):
        own.inherit(_learnt_in(config.deepweb_rankers, type(own)))
    advisers = {
        "focused.strategies.distiller.Distiller": config.distiller,
        "focused.strategies.reseeder.Reseeder": searched and context.can_search,
        "focused.strategies.surfacer.Surfacer": config.surface_queries,
    }
    return [own, *(resolve_name(path)(context) for path, wanted in advisers.items() if wanted)]


def _learnt_in(folder: str, strategy: type[Strategy]) -> Any:
    with CrawlFolder(folder) as earlier:
        state = earlier.note(note_name(strategy, (earlier.meta("run") or {}).get("relevance", "")))
    if not state:
        raise Mistake(f"FOCUSED_DEEPWEB_RANKERS: {folder} holds no crawl of this spider")
    return state
