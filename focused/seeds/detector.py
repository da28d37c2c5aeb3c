"""The seed detector, which ranks search results as start pages for a topic."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from focused.core import graph
from focused.core.document import Document, Link
from focused.core.errors import Failure
from focused.core.urls import key_of
from focused.core.words import stems
from focused.relevance.base import Relevance
from focused.relevance.topics.topic import Topic
from focused.seeds.matching import matches
from focused.seeds.providers.base import SearchResult
from focused.seeds.queries import plain
from focused.seeds.searcher import HOW_TO_PASS_SEEDS, Searcher, interleaved

# A seed's features each run from 0 to 1. Its score is the weighted mean of those that are known.
WEIGHTS = {"match": 3.0, "rank": 1.0, "relevance": 4.0, "authority": 1.0, "hub": 1.0}
QUERY_KEYWORDS = 3
DIRECTORY_TERMS = 20
MIN_CITING = 2  # on-topic results that must link to a page for it to become a candidate
MAX_LINKS = 500  # of a page
NOTABLE = 0.5  # from this score, being a hub or an authority is named among a seed's reasons

logger = logging.getLogger(__name__)
FetchPages = Callable[[list[str]], list[Document]]


@dataclass(frozen=True)
class Seed:
    url: str
    title: str
    score: float  # 0 to 1
    reason: str


@dataclass
class Candidate:
    link: Link
    origin: str
    features: dict[str, float] = field(default_factory=dict)
    links: Sequence[Link] = ()
    on_topic: bool = False

    def seed(self) -> Seed:
        features = self.features
        score = sum(WEIGHTS[name] * value for name, value in features.items()) / sum(map(WEIGHTS.__getitem__, features))
        reasons = [
            self.origin,
            *(f"{name} {features[name]:.2f}" for name in ("match", "relevance") if name in features),
        ]
        reasons += [f"{name} {features[name]:.2f}" for name in ("hub", "authority") if features.get(name, 0) >= NOTABLE]
        return Seed(self.link.url, self.link.anchor, score, ", ".join(reasons))


Candidates = dict[int, Candidate]  # by their URL's key


def find_seeds(
    topic: Topic,
    relevance: Relevance,
    searcher: Searcher,
    limit: int,
    neighbourhood: FetchPages | None = None,
    domains: Sequence[str] = (),
) -> list[Seed]:
    """Up to `limit` seeds from a search, with those that the directories list, best first. Raises Failure for none.

    `neighbourhood` fetches pages, each under the URL asked for. With it, dead results are left out, the others are
    judged by their text and links, and pages that several of them link to can become seeds. `domains` narrows
    what the directories list.
    """
    try:
        results, failure = _search(topic, searcher, limit), None
    except Failure as error:
        results, failure = [], error
    listed: Candidates = {}
    for name, sites in searcher.sites(directory_terms(topic, searcher.language), domains).items():
        listed = _candidates(_without_excluded(sites, topic), relevance, f"listed by {name}") | listed
    if failure and not listed:
        raise failure
    if failure:
        logger.warning("%s; using the directories alone", getattr(failure, "cause", failure))
    if not results and not listed:
        raise Failure(f"the search found nothing for {topic.name!r}; try other words, or {HOW_TO_PASS_SEEDS}")
    candidates = _candidates(results, relevance) | listed
    edges = [(key_of(citing), key_of(result.url)) for result in results for citing in result.cited_by]
    if neighbourhood:
        candidates = _fetched(candidates, relevance, neighbourhood)
        candidates |= _fetched(_cited(candidates, relevance, limit // 2), relevance, neighbourhood, required=True)
        edges += [(key, key_of(link.url)) for key, candidate in candidates.items() for link in candidate.links]
    _weigh_links(candidates, [edge for edge in edges if edge[0] in candidates and edge[1] in candidates])
    seeds = sorted((candidate.seed() for candidate in candidates.values()), key=lambda seed: -seed.score)
    searched = [seed for seed in seeds if key_of(seed.url) not in listed][:limit]
    return [seed for seed in seeds if key_of(seed.url) in listed or seed in searched]


def directory_terms(topic: Topic, language: str | None) -> list[str]:
    """The topic's name and heaviest keywords, or else its words. A directory matches each term by itself."""
    translated = _translated(topic, language)
    weights = translated or topic.keywords
    words = [word for word in plain(topic.description).split() if _stemmed(word, topic).strip()]
    terms: dict[str, str] = {}
    for term in (*([] if translated else [topic.name]), *(sorted(weights, key=lambda word: -weights[word]) or words)):
        terms.setdefault(_stemmed(term, topic), term)
    return list(terms.values())[:DIRECTORY_TERMS]


def _search(topic: Topic, searcher: Searcher, limit: int) -> list[SearchResult]:
    """The results for the topic's name, interleaved with those for its keywords or description."""
    name, fuller = _queries(topic, searcher.language)
    lists = [searcher.results(name, limit)]
    if fuller.casefold() != name.casefold():
        try:
            lists.append(searcher.results(fuller, limit))
        except Failure:
            if not lists[0]:
                raise
    return _without_excluded(interleaved(lists), topic)


def _without_excluded(results: list[SearchResult], topic: Topic) -> list[SearchResult]:
    excluded = [phrase for word in topic.exclude if (phrase := _stemmed(word, topic)).strip()]
    texts = (_stemmed(f"{result.anchor} {result.context}", topic) for result in results)
    return [result for result, text in zip(results, texts, strict=True) if not any(each in text for each in excluded)]


def _queries(topic: Topic, language: str | None) -> tuple[str, str]:
    """The topic's name and a fuller query, in the language of the search if the topic has words in it."""
    translated = _translated(topic, language)
    weights = translated or topic.keywords
    keywords = sorted(weights, key=lambda word: -weights[word])[:QUERY_KEYWORDS]
    return plain(keywords[0] if translated else topic.name), plain(" ".join(keywords) or topic.description)


def _translated(topic: Topic, language: str | None) -> dict[str, float]:
    return topic.translations.get(language or "", {}) if language != topic.language else {}


def _stemmed(text: str, topic: Topic) -> str:
    return f" {' '.join(stems(text, topic.language))} "


def _candidates(results: list[SearchResult], relevance: Relevance, source: str = "") -> Candidates:
    candidates = {}
    for rank, (result, match) in enumerate(zip(results, matches(results, relevance), strict=True)):
        origin = f"cited in {result.context}" if result.cited_by else source or f"result {rank + 1}"
        candidates[key_of(result.url)] = Candidate(result, origin, {"match": match, "rank": 1 - rank / len(results)})
    return candidates


def _fetched(candidates: Candidates, relevance: Relevance, fetch: FetchPages, required: bool = False) -> Candidates:
    """The candidates that could be fetched, with their pages' relevance and links."""
    documents = fetch([candidate.link.url for candidate in candidates.values()]) if candidates else []
    if not documents and not required:
        logger.warning("no result could be fetched, so they are ranked by their titles and descriptions alone")
        return candidates
    live = {}
    for document in documents:
        key, judgement = key_of(document.url), relevance.judge(document)
        candidate = live[key] = candidates[key]
        candidate.link = Link(document.url, document.title or candidate.link.anchor)
        candidate.features["relevance"], candidate.on_topic = judgement.relevance, judgement.follow
        if not document.nofollow:
            candidate.links = [link for link in document.links if link.in_main][:MAX_LINKS]
    return live


def _cited(candidates: Candidates, relevance: Relevance, count: int) -> Candidates:
    """The best authorities among the pages that the search missed."""
    citations: dict[int, list[Link]] = {}
    edges = []
    for source, target, link in _links_on_topic(candidates):
        citations.setdefault(target, []).append(link)
        edges.append((source, target))
    keys = [key for key, links in citations.items() if key not in candidates and len(links) >= MIN_CITING]
    match = dict(zip(keys, matches([citations[key][0] for key in keys], relevance), strict=True))
    weights = dict.fromkeys(citations, 0.0) | match | {key: _relevance(c) for key, c in candidates.items()}
    authorities = graph.hits(edges, weights).authorities
    return {
        key: Candidate(
            citations[key][0], f"linked from {len(citations[key])} results", {"match": match[key], "rank": 0}
        )
        for key, _ in graph.best({key: authorities[key] for key in keys}, count)
    }


def _links_on_topic(candidates: Candidates) -> Iterator[tuple[int, int, Link]]:
    for key, candidate in candidates.items():
        if candidate.on_topic:
            yield from ((key, key_of(link.url), link) for link in candidate.links)


def _weigh_links(candidates: Candidates, edges: list[tuple[int, int]]) -> None:
    if edges:
        weights = {key: _relevance(candidate) for key, candidate in candidates.items()}
        hubs, authorities = graph.hits(edges, weights)
        for key, candidate in candidates.items():
            candidate.features |= {"hub": hubs[key], "authority": authorities[key]}


def _relevance(candidate: Candidate) -> float:
    return candidate.features["relevance" if "relevance" in candidate.features else "match"]
