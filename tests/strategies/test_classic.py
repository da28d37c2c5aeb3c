"""A worked example of each classic algorithm, with similarities that are given."""

import numpy as np
import pytest

from focused.core.config import DEFAULTS
from focused.core.document import Document, Link
from focused.core.entry import Entry
from focused.relevance.base import Judgement
from focused.relevance.topics.topic import Topic
from focused.strategies import shark
from focused.strategies.base import Context, Offer, Page, Search
from focused.strategies.bestfirst import BestFirst
from focused.strategies.bfs import BreadthFirst
from focused.strategies.fish import Fish
from focused.strategies.shark import Shark

SITE = "http://a.example.org/"


class Given:
    """A text is as similar as the best of these words in it."""

    def refine(self, texts):
        return 0

    def embed(self, texts):
        return np.ones((len(texts), 1), np.float32)

    def similarities(self, texts):
        known = {"birds": 0.9, "wings": 0.4}
        return [max([0.0, *(known.get(word, 0.0) for word in text.split())]) for text in texts]


@pytest.fixture(autouse=True)
def _by_the_given_similarities_alone(monkeypatch):
    monkeypatch.setattr(shark, "WEIGHTS", np.eye(len(shark.WEIGHTS))[0])


class Walk:
    """Visits pages by name, and keeps the waiting links as the frontier would."""

    def __init__(self, strategy, **settings):
        self.strategy = strategy(Context(Topic("birds", "birds"), Given(), DEFAULTS | settings, 100, False))
        self.waiting = {}

    def visit(self, name, relevance, *links):
        links = [link if isinstance(link, Link) else Link(SITE + link) for link in links]
        entry = self.waiting.pop(SITE + name, Entry(SITE + name, 1.0))
        judgement = Judgement(relevance, relevance, follow=relevance >= 0.3, keep=relevance >= 0.5)
        page = Page(entry, Document(entry.url, "text/html", links=links), judgement, links, dict(self.waiting), {})
        for move in list(self.strategy.visit(page)):
            if isinstance(move, Offer):
                self.waiting[move.url] = Entry(move.url, move.score, evidence=move.evidence or {})
            else:
                for url, score in self.strategy.review(list(self.waiting.values()))[0].scores.items():
                    self.waiting[url].score = score
        return {url.removeprefix(SITE): entry.score for url, entry in self.waiting.items()}


def test_breadth_first_scores_all_links_alike():
    walk = Walk(BreadthFirst)
    walk.visit("seed", 0.0, "a", "b")
    scores = walk.visit("a", 1.0, "b", "c")
    (found,) = walk.strategy.discover([Link(f"{SITE}d", "birds")], Search("birds"))
    assert scores == {"b": found.score, "c": found.score}


def test_best_first_gives_a_link_its_best_parents_relevance():
    walk = Walk(BestFirst)
    assert walk.visit("seed", 0.4, "a", "b", "c", "d") == {"a": 0.4, "b": 0.4, "c": 0.4, "d": 0.4}
    walk.visit("a", 0.9, "c")
    assert walk.visit("b", 0.1, "c", "d", "e") == {"c": 0.9, "d": 0.4, "e": 0.1}


def about(scores):
    """Fish's scores, but for the little that breaks their ties."""
    return pytest.approx(scores, abs=0.011)


def test_fish_breaks_ties_by_the_parents_relevance():
    walk = Walk(Fish)
    walk.visit("good", 0.6, "a")
    scores = walk.visit("better", 0.9, "b")
    assert scores["b"] > scores["a"]


def test_fish_favours_the_first_links_and_more_of_a_relevant_page():
    assert Walk(Fish, FOCUSED_FISH_WIDTH=2).visit("seed", 0.8, *"abcd") == about({"a": 1, "b": 1, "c": 1, "d": 0})
    assert Walk(Fish, FOCUSED_FISH_WIDTH=2).visit("seed", 0.1, *"abcd") == about({"a": 0.5, "b": 0.5, "c": 0, "d": 0})


def test_fish_spends_no_width_on_menus():
    menu = Link(f"{SITE}menu", in_main=False)
    assert Walk(Fish, FOCUSED_FISH_WIDTH=1).visit("seed", 0.1, menu, "a") == about({"a": 0.5, "menu": 0})


def test_fish_parks_links_beyond_its_depth_until_a_better_page_points_to_them():
    walk = Walk(Fish, FOCUSED_FISH_DEPTH=2)
    walk.visit("seed", 0.8, "a", "other")
    assert walk.visit("a", 0.0, "b")["b"] == about(0.5)
    assert walk.visit("b", 0.0, "c")["c"] < 0
    assert walk.visit("other", 0.8, "c")["c"] == about(1)
    assert walk.visit("c", 0.0, "d")["d"] == about(0.5)


def test_shark_mixes_inheritance_anchor_and_context():
    walk = Walk(Shark, FOCUSED_SHARK_INHERITED_WEIGHT=0.5)
    links = [Link(f"{SITE}1", "birds"), Link(f"{SITE}2", "wings", "tax wings"), Link(f"{SITE}3", "here", "on birds")]
    inherited = 0.5 * (0.8 + 0.0) / 2  # the page has no title to match
    assert walk.visit("seed", 0.8, *links, "4") == pytest.approx(
        {
            "1": 0.5 * inherited + 0.5 * (0.8 * 0.9 + 0.2 * 1.0),  # the anchor matches, so its context counts in full
            "2": 0.5 * inherited + 0.5 * (0.8 * 0.4 + 0.2 * 0.4),
            "3": 0.5 * inherited + 0.5 * (0.2 * 0.9),
            "4": 0.5 * inherited,
        }
    )


def test_sharks_inheritance_fades_through_irrelevant_pages():
    walk = Walk(Shark, FOCUSED_SHARK_INHERITED_WEIGHT=0.5)
    assert walk.visit("seed", 0.8, "1", "9") == pytest.approx({"1": 0.1, "9": 0.1})
    assert walk.visit("1", 0.1, "2", "9") == pytest.approx({"2": 0.05, "9": 0.1})
    assert walk.visit("2", 0.1, "3")["3"] == pytest.approx(0.025)
    assert walk.visit("3", 0.1, "4")["4"] < 0


def test_shark_reads_a_links_folder():
    scores = Walk(Shark).visit("seed", 0.0, "tax/a/list.html", "birds/a/list.html")
    assert scores["birds/a/list.html"] > scores["tax/a/list.html"]


def test_shark_eases_off_a_host_that_gives_nothing_until_it_gives_again():
    walk, other = Walk(Shark), "http://b.example.org/wings"
    first = walk.visit("seed", 0.8, "wings", Link(other))["wings"]
    for number in range(8):
        scores = walk.visit(str(number), 0.0)
    assert (scores["wings"], scores[other]) == pytest.approx((0.7 * first, first))
    assert walk.visit("good", 1.0)["wings"] == pytest.approx(first)


def test_shark_keeps_its_order_where_there_is_no_other_host():
    walk = Walk(Shark)
    first = walk.visit("seed", 0.8, "wings")
    assert all(walk.visit(str(number), 0.0) == first for number in range(20))


def test_shark_reads_the_url_of_a_link_without_words():
    scores = Walk(Shark).visit("seed", 0.0, "tax.html", "sea-birds.html")
    assert scores["sea-birds.html"] > scores["tax.html"] == 0
