import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.web import Crawls, Web

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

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
