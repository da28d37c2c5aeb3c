"""Made-up pages and a plain relevance model, to work a strategy's examples by hand."""

from focused.core.document import Document, Link
from focused.core.entry import Entry
from focused.relevance.base import Judgement
from focused.relevance.topics.topic import Topic
from focused.strategies.base import Context, Page
from tests.support.searching import config


class Kelp:
    """A text is on topic if it says "kelp"."""

    def __init__(self, words=("kelp", "forest", "otter", "urchin", "seaweed", "algae", "frond", "holdfast", "tide")):
        self.words = dict.fromkeys(words, 1.0)

    def judge(self, document):
        return judgement(self.similarities([document.text])[0])

    def similarities(self, texts):
        return [float("kelp" in text.lower()) for text in texts]

    def lexicon(self):
        return self.words


def url(name):
    return f"http://a.example/{name}"


def judgement(relevance):
    return Judgement(relevance, relevance, relevance >= 0.3, relevance >= 0.5)


def context(can_search=True, relevance=None, **settings):
    return Context(Topic("kelp", "kelp"), relevance or Kelp(), config(**settings), 500, can_search)


def made_page(name, relevance, links=(), text="", waiting=None, fetched=None):
    """`links` are names, and `fetched` maps more of them to their relevance."""
    fetched = {url(name): value for name, value in (fetched or {}).items()}
    unvisited = [Link(url(link)) for link in links]
    document = Document(url(name), "text/html", text=text, links=[*unvisited, *map(Link, fetched)])
    return Page(Entry(url(name), 1.0), document, judgement(relevance), unvisited, waiting or {}, fetched)
