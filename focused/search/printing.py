"""Answers as lines of text."""

import textwrap
import time
from collections.abc import Iterator

from focused.core.terminal import printable
from focused.search.engine import SearchResponse
from focused.search.library import SearchRequest
from focused.search.results import Hit

BOLD, DIM, PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[0m"
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def age(then: float) -> str:
    seconds = time.time() - then
    return next((f"{counted(int(seconds // size), unit)} ago" for unit, size in _UNITS if seconds >= size), "just now")


def reply_lines(question: SearchRequest, reply: SearchResponse, width: int, styled: bool) -> Iterator[str]:
    answer = reply.answer
    for number, hit in enumerate(answer.hits, question.window.start + 1):
        yield from _hit_lines(number, hit, width, styled)
    where = "from the web" if reply.web else "with some of the words" if question.any_term else "in your crawls"
    ranked = f", ranked for: {question.profession.name}" if question.profession and answer.total else ""
    more = f"; --page {question.page + 1} has more" if question.page < question.last_page(answer.total) else ""
    yield printable(f"{counted(answer.total, 'result')} {where}{ranked}{more}")
    if answer.total and (sources := [f"{name} {count:,}" for name, count in answer.sources.items() if count]):
        sites = ", ".join(f"{site} {count:,}" for site, count in list(answer.other_sites.items())[:3])
        yield printable(f"Sources: {', '.join(sources)}" + (f" ({sites})" if sites else ""))
    if not question.query.terms:
        yield "The query needs a word to look for."
    if reply.logged_at:
        yield f"From your log, as answered {age(reply.logged_at)}; --refresh searches again"


def _hit_lines(number: int, hit: Hit, width: int, styled: bool) -> Iterator[str]:
    bold, dim, plain = (BOLD, DIM, PLAIN) if styled else ("", "", "")
    facts = filter(None, [hit.type != "html" and hit.type, hit.country, hit.day, hit.crawl])
    yield f"{number:3}. {bold}{printable(hit.title or hit.host, width - 5)}{plain}"
    yield f"     {printable(hit.url)}  {dim}{printable(' · '.join(map(str, facts)))}{plain}".rstrip()
    snippet = "".join(
        f"{bold}{printable(text)}{plain}" if is_match else printable(text) for text, is_match in hit.snippet
    )
    yield from textwrap.wrap(snippet, width, initial_indent=" " * 5, subsequent_indent=" " * 5, break_long_words=False)
    if hit.unfetched:
        yield f"     {dim}(not fetched: {hit.unfetched}){plain}"
    yield ""
