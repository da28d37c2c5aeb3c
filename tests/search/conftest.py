from contextlib import closing

import pytest

from focused.core.config import DEFAULTS
from focused.search.library import Library, SearchRequest
from focused.search.query import Query


@pytest.fixture
def library():
    with closing(Library(DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})) as library:
        yield library


@pytest.fixture
def ask(library):
    return lambda text, *folders, **more: library.search(
        SearchRequest(Query.parse(text), **more), library.indexes(folders)[0]
    )


@pytest.fixture
def find(ask):
    """The last parts of the results' URLs."""
    return lambda *arguments, **more: [hit.url.rpartition("/")[2] for hit in ask(*arguments, **more).hits]
