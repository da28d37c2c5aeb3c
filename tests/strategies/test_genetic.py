import msgpack
import pytest

from focused.core.document import Link
from focused.core.entry import Entry
from focused.strategies.base import Offer, Search, Stop
from focused.strategies.genetic import Genetic
from tests.support.advice import Kelp, context, made_page, url
from tests.support.providers import Hit, Searxng
from tests.support.web import A, B, page


def genetic(**settings):
    return Genetic(context(**{f"FOCUSED_GENETIC_{name.upper()}": value for name, value in settings.items()}))


def scores(strategy, *pages):
    """The frontier after these pages."""
    waiting = {}
    for visited in pages:
        visited.waiting = dict(waiting)
        offers = [move for move in strategy.visit(visited) if isinstance(move, Offer)]
        waiting |= {offer.url: Entry(offer.url, offer.score, evidence=offer.evidence) for offer in offers}
    return {address.rpartition("/")[2]: entry.score for address, entry in waiting.items()}


def moves_of(strategy, kind, relevances):
    moves = []
    for n, relevance in enumerate(relevances):
        moves += strategy.visit(made_page(n, relevance, [f"{n}-child"]))
        if isinstance(moves[-1], Search):
            strategy.discover([], moves[-1])
    return [move for move in moves if isinstance(move, kind)]


def test_a_worked_example():
    strategy = Genetic(context(relevance=Kelp(["kelp", "otter"]), FOCUSED_GENETIC_CROSSOVER_RATE=1))
    first = 0.65 * 0.5 + 0.15 * 1 / 3  # of kelp, otter and stone, it shares one word with the lexicon
    second = 0.65 * 1.0 + 0.15 * 1 + 0.2 * first * 1 / 3  # and this shares one of three links with the first
    found = scores(
        strategy, made_page("p", 0.5, ["x", "y"], "kelp stones"), made_page("q", 1.0, ["y", "kelp"], "kelp otters")
    )
    assert found == pytest.approx({"x": first / 4.5, "y": (first + second) / 5.5, "kelp": (second + 3) / 4.5})


def test_a_page_that_everything_links_to_is_not_favoured():
    pages = [made_page(n, 0.1, ["home"]) for n in range(15)] + [made_page(n, 0.9, ["home", "reef"]) for n in "ab"]
    found = scores(genetic(), *pages)
    assert found["reef"] > found["home"]


def test_selection_is_random_and_weighted_by_fitness():
    offers = moves_of(genetic(crossover_rate=0.5), Offer, [0.2, 0.6] * 300)
    weak, fit = (sum(offer.evidence["fitness"] > 0 for offer in offers[start::2]) / 300 for start in (0, 1))
    assert (weak, fit) == pytest.approx((0.25, 0.75), abs=0.08)


@pytest.mark.parametrize(("rate", "generations", "count"), [(0, 25, 0), (0.2, 25, 25), (0.2, 500, 90)])
def test_generations_mutate_with_words_of_the_lexicon_and_ever_more_rarely(rate, generations, count):
    searches = moves_of(genetic(population=1, mutation_rate=rate), Search, [0.9] * generations)
    assert len(searches) == count
    assert all(set(search.query.split()) <= set(Kelp().words) for search in searches)


def test_no_search_is_sent_while_another_is_unanswered():
    strategy = genetic(population=1)
    assert [len(strategy.visit(made_page(n, 0.9))) for n in range(3)] == [1, 0, 0]


def test_a_dry_frontier_is_searched_for_until_that_proves_vain():
    strategy = genetic()
    moves, searches = strategy.idle(), 0
    while moves:
        searches += 1
        moves = strategy.discover([], moves[0])
    assert searches == 3


def test_the_mutation_rate_is_the_share_of_a_generation_that_the_best_results_get():
    results = [Link(url("c"), "Tax", "Tax"), Link(url("a"), "Shoes", "Of kelp"), Link(url("b"), "Hats", "Of kelp")]
    offers = genetic(population=10, mutation_rate=0.1).discover(results, Search("kelp"))
    assert [(offer.url, offer.score) for offer in offers] == [(url("a"), 0.75), (url("b"), 0.5), (url("c"), 0.0)]


def test_it_stops_after_the_last_generation():
    strategy = genetic(population=3, generations=2)
    assert not moves_of(strategy, Stop, [0.9] * 5)
    assert moves_of(strategy, Stop, [0.9])


def test_without_a_provider_it_does_not_mutate_and_says_so(caplog):
    strategy = Genetic(context(can_search=False, FOCUSED_GENETIC_MUTATION_RATE=1))
    assert not [*moves_of(strategy, Search, [0.0] * 50), *strategy.idle()]
    assert "without mutation" in caplog.text


def test_a_seed_gives_the_same_moves_however_often_it_is_resumed():
    def run(seed, resume):
        made = context(FOCUSED_RANDOM_SEED=seed, FOCUSED_GENETIC_POPULATION=4, FOCUSED_GENETIC_MUTATION_RATE=0.5)
        strategy, moves = Genetic(made), []
        for n in range(60):
            moves += strategy.visit(made_page(n, n % 7 / 7, [n % 5, n % 3 + 5], "kelp otter"))
            if isinstance(moves[-1], Search):
                strategy.discover([], moves[-1])
            if resume:
                state, strategy = msgpack.unpackb(msgpack.packb(strategy.state())), Genetic(made)
                strategy.restore(state)
        return moves

    assert run(1, resume=False) == run(1, resume=True) != run(2, resume=False)


def test_mutation_reaches_pages_that_no_link_leads_to(web, crawl):
    web.pages = {f"{A}/": page(subject="taxes"), f"{B}/": page("/more"), f"{B}/more": page()}
    crawl.direct = True
    with Searxng([Hit(f"{B}/", "Birds")]) as engine:
        result = crawl("FOCUSED_SEARCH=searxng", f"FOCUSED_SEARXNG_URL={engine.url}", spider="genetic")
    assert result.kept == [f"{B}/", f"{B}/more"]


def test_two_crawls_with_one_seed_fetch_in_the_same_order(web, crawl):
    for n in range(60):
        links = [f"/{(n * step + 1) % 60}" for step in (2, 3, 7)]
        web.pages[f"{A}/{n}"] = page(*links, subject="birds" if n % 3 else "taxes")
        web.pages[f"{B}/{n}"] = page()
    crawl.direct, orders = True, []
    with Searxng([Hit(f"{B}/{n}", "Birds") for n in range(4)]) as engine:
        settings = ["FOCUSED_SEARCH=searxng", f"FOCUSED_SEARXNG_URL={engine.url}", "CONCURRENT_REQUESTS=1"]
        settings += ["FOCUSED_GENETIC_POPULATION=5", "FOCUSED_GENETIC_MUTATION_RATE=0.6", "FOCUSED_SITEMAPS=0"]
        for out in "ab":
            result = crawl(*settings, spider="genetic", seeds=f"{A}/1", max_pages=30, out=out)
            orders.append(result.query("SELECT url FROM fetches WHERE page ORDER BY id"))
    assert orders[0] == orders[1]
    assert (f"{B}/0",) in orders[0]
