import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.graph import DAMPING, best, hits, matrix, pagerank_of


def star(hub, targets):
    return [(hub, target) for target in targets]


def test_hits_finds_the_community_on_topic_and_not_the_largest():
    reefs, spam = ["r1", "r2", "r3"], [f"s{n}" for n in range(9)]
    edges = star("list", reefs) + star("blog", reefs[:1]) + [(a, b) for a in spam for b in spam]
    hubs, authorities = hits(edges, dict.fromkeys(reefs, 0.9) | dict.fromkeys([*spam, "list", "blog"], 0.05))
    assert [node for node, _ in best(hubs, 2)] == ["list", "blog"]
    assert best(authorities, 1) == [("r1", 1.0)]
    assert authorities["s0"] < 0.01


def test_a_hub_gains_nothing_from_links_off_topic():
    junk = [f"j{n}" for n in range(50)]
    edges = star("short", "ab") + star("long", ["a", "b", *junk])
    hubs, _ = hits(edges, dict.fromkeys("ab", 1.0) | dict.fromkeys(junk, 0.0))
    assert hubs["short"] > 2 * hubs["long"]


def test_an_unvisited_page_takes_the_relevance_of_those_that_link_to_it():
    _, authorities = hits([("good", "x"), ("good", "z"), ("bad", "y"), ("bad", "z")], {"good": 0.9, "bad": 0.1})
    assert authorities["x"] > authorities["y"] > 0


def test_the_links_of_one_site_share_a_vote():
    edges = [(f"a/{n}", "a/home") for n in range(9)] + [(f"{site}/", "d/paper") for site in "bce"]
    relevance = {node: 0.8 for edge in edges for node in edge}
    assert best(hits(edges, relevance).authorities, 1)[0][0] == "a/home"
    assert best(hits(edges, relevance, site=lambda url: url[0]).authorities, 1)[0][0] == "d/paper"


def test_pagerank_is_the_solution_of_its_equations():
    relevance = np.array([0.9, 0.5, 0.1, 0.7])
    jump = relevance / relevance.sum()
    steps = np.array([[0, 5 / 6, 1 / 6, 0], [0.9 / 1.6, 0, 0, 0.7 / 1.6], [1, 0, 0, 0], jump])
    exact = np.linalg.solve(np.eye(4) - DAMPING * steps.T, jump)
    edges = np.array([(0, 1), (0, 1), (0, 2), (1, 0), (1, 3), (2, 0), (2, 2)])
    assert pagerank_of(matrix(*edges.T, 4), relevance) == pytest.approx(exact / exact.max(), abs=1e-5)


NODES = st.integers(0, 8)


@given(st.lists(st.tuples(NODES, NODES)), st.dictionaries(NODES, st.floats(0, 1)))
def test_any_graph_gives_every_node_a_score_from_0_to_1(edges, relevance):
    for scores in hits(edges, relevance, site=lambda node: node % 3):
        assert set(scores) == {*relevance, *(node for edge in edges for node in edge)}
        assert all(0 <= score <= 1 for score in scores.values())
