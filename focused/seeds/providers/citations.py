"""Ranks Wikipedia articles' external links as seeds, leaving out identifiers that lead to a catalogue or a paywall."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

from focused.core.urls import host_of, site_of, unwrap
from focused.seeds.providers.base import SearchResult

_RECORDS = re.compile(
    r"""(^|\.)(
        doi\.org | handle\.net | worldcat\.org | jstor\.org | semanticscholar\.org | adsabs\.harvard\.edu
      | pubmed\.ncbi\.nlm\.nih\.gov | issn\.org | orcid\.org | viaf\.org | isni\.org | d-nb\.info | idref\.fr
      | (id|lccn)\.loc\.gov | (catalogue|data)\.bnf\.fr | id\.ndl\.go\.jp | aleph\.nkp\.cz | nli\.org\.il
      | datos\.bne\.es | lux\.collections\.yale\.edu | (books|scholar)\.google\.[a-z.]+ | google\.com
      | archive\.(org|today|is|ph) | webcitation\.org | ghostarchive\.org
      | wik(ipedia|idata|imedia|tionary|isource)\.org | (toolforge|wmflabs|wmcloud)\.org | creativecommons\.org
      | (facebook|instagram|linkedin|twitter|x|tiktok|youtube)\.com | youtu\.be
    )$""",
    re.VERBOSE,
)
_DOI = re.compile(r"/10\.\d{4,9}(/|%2F)")
_STEM = 5  # letters of a query's word that are looked for in a URL
_ARCHIVED = 0.5  # the weight of a page that is cited through a web archive, and so is often gone


def best_citations(articles: Sequence[tuple[SearchResult, list[str]]], query: str) -> list[SearchResult]:
    """`articles` come best first. Every site has its best link listed before any site has a second."""
    citing: dict[str, dict[str, tuple[int, SearchResult]]] = {}
    archived = set()
    for rank, (article, urls) in enumerate(articles):
        for cited in urls:
            url = unwrap(cited)
            if url != cited:
                archived.add(url)
            if not _RECORDS.search(host_of(url)) and not _DOI.search(url):
                citing.setdefault(url, {})[article.url] = rank, article

    stems = {word[:_STEM] for word in query.casefold().split() if len(word) > 2}

    def score(url: str) -> float:
        address = unquote(url).casefold()
        named = sum(stem in address for stem in stems) / max(len(stems), 1)
        votes = sum(1 / (2 + rank) for rank, _ in citing[url].values())
        return votes * (1 + 2 * named) * (_ARCHIVED if url in archived else 1)

    taken: Counter[str] = Counter()
    turns = {}
    for url in sorted(citing, key=score, reverse=True):
        site = site_of(host_of(url))
        turns[url] = taken[site]
        taken[site] += 1
    return [
        SearchResult(
            url, context="; ".join(article.anchor for _, article in citing[url].values()), cited_by=tuple(citing[url])
        )
        for url in sorted(turns, key=turns.__getitem__)
    ]
