import pytest

from tests.support.scenario import Scenario


@pytest.mark.parametrize("seed", [1, 2])
def test_crawls_kills_changes_outages_recrawls_and_purges_leave_what_the_sites_hold(web, crawl, seed):
    scenario = Scenario(web, crawl, seed, latency=0.03)
    for number in range(8):
        scenario.step(kill=number % 2)
    scenario.finish()
