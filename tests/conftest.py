import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.web import PROSE_SEEDS, Crawls, Web

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# What `--quick` keeps and leaves out. Paths are the starts of test ids.
QUICK_CRAWLS = ("tests/crawl/test_order_and_budget.py", "tests/pipelines/")
SLOW_FIXTURES = {"browser", "checkout", "crawl", "printed", "redis", "server"}
SLOW = (
    "tests/deploy/",
    "tests/ui/",
    "tests/storage/workers/",
    "tests/search/test_live.py",
    "tests/documents/forms/test_training.py",
)

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def web():
    server = Web()
    yield server
    server.stop()


@pytest.fixture
def crawl(web, tmp_path):
    crawls = Crawls(web, tmp_path)
    yield crawls
    crawls.close()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    PROSE_SEEDS.seed(item.nodeid)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that start other processes or are slow")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        quick = [item for item in items if is_quick(item)]
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = quick


def is_quick(item):
    """The quick tests run within this process, except for a few whole crawls."""
    return item.nodeid.startswith(QUICK_CRAWLS) or not (
        SLOW_FIXTURES & set(item.fixturenames) or item.nodeid.startswith(SLOW)
    )
