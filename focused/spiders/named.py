"""The spiders that users name. Strategies are given by path, so that a crawl imports only its own."""

from focused.spiders.base import FocusedSpider


class BfsSpider(FocusedSpider):
    name = "bfs"
    strategy = "focused.strategies.bfs.BreadthFirst"


class BestFirstSpider(FocusedSpider):
    name = "bestfirst"
    strategy = "focused.strategies.bestfirst.BestFirst"


class FishSpider(FocusedSpider):
    name = "fish"
    strategy = "focused.strategies.fish.Fish"


class SharkSpider(FocusedSpider):
    name = "shark"
    strategy = "focused.strategies.shark.Shark"


class GeneticSpider(FocusedSpider):
    name = "genetic"
    strategy = "focused.strategies.genetic.Genetic"


class AdaptiveSpider(FocusedSpider):
    name = "adaptive"
    strategy = "focused.strategies.adaptive.Adaptive"


class DeepWebSpider(FocusedSpider):
    name = "deepweb"
    strategy = "focused.strategies.deepweb.DeepWeb"
