from contextlib import closing

import pytest

from focused.core.document import Document, Link
from focused.core.entry import Entry
from focused.core.frontier import Fate, Outcome, Rules
from focused.documents.countries.evidence import Evidence
from focused.documents.countries.filter import CountryFilter
from focused.documents.countries.geoip import IN_HOSTING_COUNTRY
from focused.documents.countries.hosts import HUB_TRIES, TRIES
from focused.storage.database import open_database
from focused.storage.frontier.sqlite import SqliteFrontier

PORTAL = "http://portal.example/"
DHAKA = "Dhaka, Bangladesh. +880 2 9551234"
LONDON = "London, United Kingdom. +44 20 7946 0000"
ABROAD = Evidence("address", "US", IN_HOSTING_COUNTRY, "192.0.2.1")


@pytest.fixture
def frontier(tmp_path):
    with closing(open_database(tmp_path, write=True)) as database:
        yield SqliteFrontier(database, Rules(max_pages=100))


@pytest.fixture
def border(frontier):
    return CountryFilter(["BD"], frontier, ["www.portal.co.uk"], 0.5)


def visit(border, url, parent=PORTAL, links=(), content_type="text/html", **fields):
    document = Document(url, content_type, links=[Link(link) for link in links], **fields)
    return border.judge(Entry(url, 1, 1, parent), document, ABROAD).country


def objection(border, url, parent=PORTAL, anchor=""):
    refused = border.refusal(Entry(url, 1, 1, parent, anchor))
    return refused and refused.detail


def pages_until_refused(border, site, **page):
    for number in range(50):
        if objection(border, f"{site}/{number}"):
            return number
        visit(border, f"{site}/{number}", **page)
    return None


def test_a_foreign_domain_is_refused_unless_it_is_a_seed(border):
    assert objection(border, "http://bank.co.in/") == "bank.co.in is in IN"
    assert not objection(border, "http://bank.co.in/", parent=None)
    assert not any(objection(border, f"http://{host}/") for host in ("bank.com.bd", "bank.example", "bank.io"))


def test_with_no_country_asked_for_no_words_are_read_and_nothing_is_noted(frontier):
    border = CountryFilter([], frontier, [], 0.5)
    assert visit(border, "http://bank.co.in/") == "IN"
    assert visit(border, "http://bank.example/", margins=DHAKA) == "US"
    assert not frontier.db.execute("SELECT * FROM notes").fetchall()


def test_a_local_site_hosted_abroad_vouches_for_its_bare_pages_and_files(border):
    home = "http://www.bank.example.com/"
    assert visit(border, home, text="Banking in Dhaka, Bangladesh, from Tk 500") == "BD"
    assert visit(border, "https://bank.example.com/loans") == "BD"
    assert visit(border, f"{home}news", text="Shares fell in New York, United States.") == "BD"
    assert visit(border, "http://files.example.com/a.pdf", parent=home, content_type="application/pdf") == "BD"
    assert visit(border, "http://other.example.org/a.pdf", parent=home, content_type="application/pdf") == "US"
    assert visit(border, "http://neighbour.example.com/", parent=home) == "US"
    assert pages_until_refused(border, "http://bank.example.com") is None


def test_one_story_about_a_country_does_not_move_its_site_there(border):
    visit(border, "http://news.example/story", text="Floods in Sylhet, Bangladesh, cost Tk 900 crore.")
    assert visit(border, "http://news.example/other") == "US"


def test_a_host_that_shows_itself_foreign_costs_one_page(border):
    assert pages_until_refused(border, "http://bank.example", margins=LONDON) == 1
    assert objection(border, "http://www.bank.example/x") == "www.bank.example is in GB"


def test_a_host_that_shows_nothing_has_a_few_tries(border):
    assert pages_until_refused(border, "http://bank.example") == TRIES


def test_an_encyclopedia_does_not_move_to_the_country_that_it_describes(border):
    assert pages_until_refused(border, "https://en.wikipedia.org", text=DHAKA) == TRIES


def test_a_page_of_a_closed_host_may_be_visited_again(border, frontier):
    entry = Entry("http://news.example/dhaka", 1, 1, PORTAL)
    frontier.offer([entry])
    frontier.settle(frontier.lease(), Outcome(Fate.DONE, entry, page=True, relevance=0.9))
    assert pages_until_refused(border, "http://news.example") == TRIES
    frontier.requeue([entry])
    assert not border.refusal(frontier.lease().entry)


def test_a_foreign_seed_is_followed_for_a_while(border):
    assert pages_until_refused(border, "http://portal.co.uk") == HUB_TRIES


def test_a_foreign_hub_stays_open_while_it_leads_to_new_sites(border):
    for number in range(3 * HUB_TRIES):
        assert (
            visit(border, f"http://hub.example/list{number}", margins=LONDON, links=[f"http://s{number}.bd/"]) == "GB"
        )
        assert not objection(border, "http://hub.example/next")
    assert pages_until_refused(border, "http://hub.example", margins=LONDON, links=["http://s0.bd/"]) == HUB_TRIES


def test_an_edu_site_is_tried_if_its_link_names_the_country(border):
    assert objection(border, "http://college.edu/", anchor="A college")
    assert not objection(border, "http://college.edu/", anchor="A college in Dhaka")
    assert visit(border, "http://college.edu/", margins=DHAKA) == "BD"
    assert not objection(border, "http://college.edu/courses")
    assert visit(border, "http://college.edu/courses") == "BD"
    assert objection(border, "http://college.ac.uk/", anchor="A college in Dhaka")
    visit(border, "http://ivy.edu/studies")
    assert objection(border, "http://ivy.edu/more", anchor="More on Bangladesh")
