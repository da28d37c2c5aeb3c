"""Search that answers with passages to cite, in place of pages."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from focused.core.errors import Mistake
from focused.documents.chunks import Chunk, chunks
from focused.operations.workspace import Workspace
from focused.reports.filters import Filters
from focused.search.library import SearchRequest
from focused.search.query import Query
from focused.search.results import Hit
from focused.search.scoring import LiveScorer

PASSAGE_SIZE = 1200  # characters
INDEXING_TIME = 15.0  # seconds


@dataclass
class Passage:
    url: str  # with the anchor of its heading, if that has one
    title: str
    headings: list[str]
    text: str  # Markdown
    crawl: str
    date: str  # of publication, or else of the fetch


@dataclass
class PassageResults:
    passages: list[Passage]  # the best of each matching page
    matching_pages: int
    next_page: int | None
    all_words: bool  # False if no page holds every word, so that these hold only some
    complete: bool  # False while a large crawl is still being indexed


def search_passages(
    workspace: Workspace, text: str, name: str | None, filters: Mapping[str, str], page: int, size: int
) -> PassageResults:
    """In one crawl or all. The web is never asked, and the query is not logged."""
    if not (query := Query.parse(text)).terms:
        raise Mistake("the query needs a word to look for")
    request = SearchRequest(query, None, Filters.parse(filters, workspace.config.source_groups), page=page, size=size)
    folders = [workspace.crawl(name).path] if name else list(workspace.folders().values())
    response = workspace.engine.from_crawls(request, folders, None, time_limit=INDEXING_TIME)
    if response.unanswered and len(query.terms) > 1:
        request = replace(request, any_term=True)
        response = workspace.engine.from_crawls(request, folders, None, time_limit=INDEXING_TIME)
    scorer, found = LiveScorer(query), response.answer
    passages = [_best_passage(workspace, hit, scorer) for hit in found.hits]
    next_page = page + 1 if page < request.last_page(found.total) else None
    return PassageResults(passages, found.total, next_page, not request.any_term, response.complete)


def _best_passage(workspace: Workspace, hit: Hit, scorer: LiveScorer) -> Passage:
    def worth(chunk: Chunk) -> tuple[int, float]:
        return len(scorer.highlighter.counts(chunk.text)), scorer.of_page(hit.url, "", chunk.text)

    document = workspace.crawl(hit.crawl).document(hit.url)
    snippet = Chunk("", hit.url, (), "".join(piece for piece, _ in hit.snippet))
    best = max(chunks(document, PASSAGE_SIZE) if document else [], key=worth, default=snippet)
    return Passage(best.url, hit.title, [heading[:200] for heading in best.headings], best.text, hit.crawl, hit.day)
