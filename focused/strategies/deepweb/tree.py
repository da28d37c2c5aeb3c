"""A URL's place among the directories of its site."""

import re
from functools import lru_cache

TREE_DEPTH = 3  # levels of directories that are told apart

_INDEX_PAGE = re.compile(r"(?i)(^|/)(index|default)\.\w+$")


@lru_cache(maxsize=5000)
def branches(url: str) -> tuple[str, ...]:
    """A URL's way down the link tree: its directories, then its page, which all its queries share."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, name = path.split("/")
    # `/news` is the index page of `/news/`, while `/news.html` is one of the root's own pages.
    if name and "." not in name and not folders:
        folders = [name]
    way = ["/".join(folders[: level + 1])[:100] + "/" for level in range(min(len(folders), TREE_DEPTH))] or ["/"]
    return (*way, f"{path[-100:]}?") if query else tuple(way)


def directory_of(url: str) -> str:
    return next(branch for branch in reversed(branches(url)) if branch.endswith("/"))


def is_index_page(url: str) -> bool:
    """Whether it is the index page of its directory."""
    path = url.split("/", 3)[3]
    return directory_of(url) in (path, f"{path}/") or bool(_INDEX_PAGE.search(path))


def parent_directory(url: str) -> str:
    """The directory that it is an item of: for an index page, the one above."""
    directory = directory_of(url)
    return directory[:-1].rpartition("/")[0] + "/" if is_index_page(url) else directory
