"""Chooses a form's next query by what has brought new records.

Queries come from sources: the topic's words, each list's options, and the words of the records so far, in classes by
how many records hold them. Common words bring most from a database that pages through everything, and rare ones from
one that stops after a few pages, so the planner does not guess: it draws on the source with the best recent yield.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import combinations, islice, product

from focused.core.stopwords import STOP_WORDS
from focused.core.words import tokens
from focused.documents.forms.filling import QueryTemplate

MAX_WORDS = 3000
TOPIC_WORDS = 30
DECAY = 0.5  # the weight of a source's earlier queries in the moving average of its yield
EXPLORATION = 0.02  # every source gains this share of each query's yield, so that none is given up for good
BOX_TRIES = 4  # words in a row that find nothing, before another text field is tried

Values = dict[str, str]


@dataclass
class QueryPlanner:
    words: dict[str, int] = field(default_factory=dict)  # document frequencies among the records so far
    yields: dict[str, float] = field(default_factory=dict)  # new records a query, by source
    asked: list[str] = field(default_factory=list)  # URLs
    results: dict[str, int] = field(default_factory=dict)  # by the words that have been asked for alone
    source: str = ""  # of the last query
    word: str = ""  # if that query was a word alone
    misses: int = 0  # words that were tried before any had found a record

    def read(self, text: str, counted: str = "") -> None:
        """Count the words of a record, except those in `counted`, which were counted with its link."""
        for word in dict.fromkeys(tokens(text[:2000])).keys() - tokens(counted):
            if len(word) > 1 + word.isascii():
                self.words[word] = self.words.get(word, 0) + 1
        if len(self.words) > MAX_WORDS:
            self.words = {word: self.words[word] for word in nlargest(MAX_WORDS * 3 // 4, self.words, self._rank)}

    def plan(self, template: QueryTemplate, topic_words: Iterable[str]) -> Values | None:
        """The values of the next query, or None if all have been tried."""
        asked = set(self.asked)
        sources = dict(self._sources(template, topic_words))
        # Untried sources come first, in their order.
        for source in sorted(sources, key=lambda name: -self.yields.get(name, float("inf"))):
            for values in sources[source]:
                if (url := template.url(values)) not in asked:
                    self.source = source
                    self.word = next((values[box] for box in template.boxes if values.keys() == {box}), "")
                    self.asked.append(url)
                    return values
        return None

    def learn(self, records: int, new_records: int) -> None:
        """Take the yield of the last query, with all its pages."""
        before = self.yields.get(self.source, new_records)
        self.yields = {source: value + EXPLORATION * new_records for source, value in self.yields.items()}
        self.yields[self.source] = DECAY * before + (1 - DECAY) * new_records
        if self.word and (records or self.results):
            self.results[self.word] = records
        elif self.word:
            self.misses += 1

    def _sources(self, template: QueryTemplate, topic_words: Iterable[str]) -> Iterator[tuple[str, Iterable[Values]]]:
        box = template.boxes[self.misses // BOX_TRIES % len(template.boxes)] if template.boxes else ""
        spent = set(self.results).union(STOP_WORDS["en"])
        words = sorted(self.words.keys() - spent, key=self._rank, reverse=True) if box else []
        if box:
            yield "topic", ({box: word} for word in islice(topic_words, TOPIC_WORDS))
        yield "blank", [{}]
        for name, values in template.choices.items():
            yield f"list {name}", [{name: value} for value in values]
        classes: dict[int, list[Values]] = {}
        for word in words:
            classes.setdefault(self.words[word].bit_length(), []).append({box: word})
        yield from ((f"words {size}", group) for size, group in classes.items())
        lists = [[(name, value) for value in values] for name, values in template.choices.items()]
        yield "two lists", (dict(pair) for two in combinations(lists, 2) for pair in product(*two))
        # The words with most results were cut short, and a list's options split them up.
        most = max(self.results.values(), default=0)
        cut = sorted((word for word in self.results if self.results[word] == most), key=self._rank, reverse=True)
        yield "word and list", ({box: word, name: value} for word in cut for each in lists for name, value in each)

    def _rank(self, word: str) -> tuple[int, str]:
        return self.words.get(word, 0), word
