import pytest

from tests.support import mercury


@pytest.fixture
def crawled(web, crawl):
    """A finished crawl on "mercury", which has kept all three of its senses."""
    web.pages = mercury.site()
    result = crawl(topic="mercury", spider="bfs")
    assert result.kept == mercury.urls("planet", "element", "singer")
    return result
