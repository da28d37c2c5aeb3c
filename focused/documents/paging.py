"""Lists that go on over several pages: which link leads to the next page, and which pages belong together."""

import re
from collections.abc import Container, Sequence
from urllib.parse import parse_qsl, unquote_plus, urlencode

from focused.core.document import Link
from focused.core.urls import host_of

_NEXT = re.compile(
    r"(?i)\W*(next|more|older|weiter|nächste|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende"
    r"|nästa|neste|następna|další|sonraki|berikutnya|далее|следующая|вперед|التالي|अगला|পরবর্তী|下一页|下一頁|次へ|次|다음)"
    r"( (page|seite|página|pagina|results|\d+))*\W*|[>›→▶]"
)
_PAGE_NAME = r"pg|pn|\w*page(?:d|no|num\w*|_?index)?|start\w*|offset|skip|seite|pagina"
_PAGING = re.compile(rf"(?i)p|from|first|{_PAGE_NAME}")  # `p` is as often the number of an article
_SURELY_PAGING = re.compile(rf"(?i){_PAGE_NAME}")
_PAGE_IN_PATH = re.compile(r"(?i)[/_-](?:page|seite|pagina)[/_-]?\d+(?=/?$|\.\w+$)")


def next_page(url: str, links: Sequence[Link], number: int) -> Link | None:
    """Which of these links leads from page `number` of a list, at `url`, to the one after it."""
    near = [link for link in links if stays_in_list(link, url)]
    named = (link for link in near if is_next(link.anchor, number))
    later = [link for link in near if _position(link.url) > max(_position(url), 1)]
    return next(named, None) or min(later, key=lambda link: _position(link.url), default=None)


def is_next(text: str, number: int) -> bool:
    """Whether a link or button with this text, on page `number`, leads to the next page."""
    return text == str(number + 1) or bool(_NEXT.fullmatch(text))


def stays_in_list(link: Link, url: str) -> bool:
    """Whether a link only pages, sorts or narrows the list at `url`."""
    if host_of(link.url) != host_of(url):
        return False
    same_path = _path(link.url) == _path(url)
    if is_pager_text(link.anchor):
        words = [value for _, value in query_of(url) if not value.isdecimal()]
        return same_path or _path(link.url).startswith(_path(url)) or any(w in unquote_plus(link.url) for w in words)
    # Records may be served by the script that searches, but then something other than the search names them.
    added = {name for name, _ in query_of(link.url)} - {name for name, _ in query_of(url)}
    return same_path and all(_PAGING.fullmatch(name) or re.search("(?i)sort|order|dir|view", name) for name in added)


class Lists:
    """Names the list that each page belongs to. Give it the pages in the order in which they were fetched."""

    def __init__(self) -> None:
        self._reached_by_pager: dict[str, str] = {}

    def name(self, url: str, parent: str | None, anchor: str) -> str:
        """A URL without its page number. A page that is in no list is named by its own."""
        if parent and is_pager_text(anchor) and host_of(url) == host_of(parent) and _stem(url) == _stem(parent):
            self._reached_by_pager[url] = self._reached_by_pager.get(parent) or _unpaged(parent)
        return self._reached_by_pager.get(url) or _unpaged(url)


def record_name(url: str, fields: Container[str]) -> str:
    """A record's URL less the search that led to it, which a site may carry along. `fields` names the form's."""
    return f"{url.partition('?')[0]} {[pair for pair in query_of(url) if pair[0] not in fields]}"


def query_of(url: str) -> list[tuple[str, str]]:
    return parse_qsl(url.partition("?")[2])


def is_pager_text(text: str) -> bool:
    return bool(_NEXT.fullmatch(text)) or (text.isdecimal() and len(text) < 5)


def _unpaged(url: str) -> str:
    path = _PAGE_IN_PATH.sub("", url.partition("?")[0]).rstrip("/")
    pairs = [
        (name, value) for name, value in query_of(url) if not (_SURELY_PAGING.fullmatch(name) and value.isdecimal())
    ]
    return f"{path}?{urlencode(pairs)}" if pairs else path


def _stem(url: str) -> str:
    """The path less a number at its end, so that `/rates.html`, `/rates-2.html` and `/rates/3/` agree."""
    return re.sub(
        r"(?i)(?:/index)?[/_-]?(?:p|page)?/?\d{0,4}(?:\.[a-z]+|/)?$", "", url.partition("?")[0].split("/", 3)[3]
    )


def _path(url: str) -> str:
    return re.sub(r"(/page)?/\d+/?$", "", url.partition("?")[0]).rstrip("/")


def _position(url: str) -> int:
    """The page number or offset in a URL's query."""
    numbers = [value for name, value in query_of(url) if _PAGING.fullmatch(name) and value.isdecimal()]
    return int(numbers[-1][:9]) if numbers else 0
