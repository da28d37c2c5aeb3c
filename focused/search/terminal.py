"""A search from the command line."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from focused.core.errors import Failure, Mistake
from focused.core.terminal import printable, say
from focused.search.engine import SearchEngine, SearchResponse
from focused.search.library import SearchRequest
from focused.search.log import QueryLog
from focused.search.users import UserDatabase

logger = logging.getLogger(__name__)

ASKER = "terminal"


def terminal_log(root: Path) -> QueryLog | None:
    try:
        return QueryLog(UserDatabase(root), ASKER)
    except Mistake as mistake:
        logger.warning("This search is not logged: %s", mistake)
        return None


def ask(
    engine: SearchEngine,
    question: SearchRequest,
    folders: Sequence[Path],
    log: QueryLog | None,
    web: bool | None,
    refresh: bool,
) -> tuple[SearchRequest, SearchResponse]:
    """If `web` is None, tries the crawls, the web, and then any of the words. Returns the search that answered."""
    if web and question.query.terms:
        return question, _from_web(engine, question, log, refresh)
    reply = engine.from_crawls(question, folders, log, refresh)
    if not reply.unanswered or not question.query.terms:
        return question, reply
    if web is None and engine.can_search_web:
        say("No crawled page holds these words, so the web is searched (--no-web prevents that).")
        try:
            return question, _from_web(engine, question, log, refresh)
        except Failure as failure:
            if not folders:
                raise
            logger.warning("%s", printable(str(failure)))
    loose = replace(question, any_term=len(question.query.terms) > 1)
    return loose, engine.from_crawls(loose, folders, None)


def _from_web(engine: SearchEngine, question: SearchRequest, log: QueryLog | None, refresh: bool) -> SearchResponse:
    if log and not refresh and (reply := engine.from_web_log(question, log)):
        return reply
    if not engine.can_search_web:
        raise Mistake("the web cannot be searched while FOCUSED_SEARCH is none")
    search = engine.live_search(question)
    search.run(lambda hit: say(f"  {search.fetched}/{len(search.links)}  {printable(hit.title, 50)}  {hit.url}"))
    if search.error:
        raise Failure(search.error)
    if log:
        engine.log_live_search(search, log)
    return engine.from_hits(question, search.hits())
