"""Chooses a form's next query by what has brought new records.

Queries come from sources: the topic's words, each list's options, and the words of the records so far, in classes by
how many records hold them. Common words bring most from a database that pages through everything, and rare ones from
one that stops after a few pages, so the planner does not guess: it draws on the source that has lately paid best.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import combinations, islice, product

from focused.forms.filling import Blank
from focused.relevance.stopwords import STOP_WORDS
from focused.relevance.words import tokens

MAX_WORDS = 3000
TOPIC_WORDS = 30
MEMORY = 0.5  # the weight of a source's earlier queries against its last
SECOND_CHANCE = 0.02  # of a query's mean yield, which every other source gains with each query
BOX_TRIES = 4  # words in a row that find nothing, before another text field is tried

Values = dict[str, str]


@dataclass
class Planner:
    words: dict[str, int] = field(default_factory=dict)  # in how many records each has been seen
    yields: dict[str, float] = field(default_factory=dict)  # new records a query, by source
    asked: list[str] = field(default_factory=list)  # URLs
    used: list[str] = field(default_factory=list)  # words
    source: str = ""  # of the last query
    found: int = 0
    misses: int = 0  # words that were tried before any had found a record
    box_works: bool = False

    def read(self, text: str, counted: str = "") -> None:
        """Take the words of a record, less those of a part of it that has been read before."""
        for word in dict.fromkeys(tokens(text[:2000])).keys() - tokens(counted):
            if len(word) > 1 + word.isascii():
                self.words[word] = self.words.get(word, 0) + 1
        if len(self.words) > MAX_WORDS:
            self.words = {word: self.words[word] for word in nlargest(MAX_WORDS * 3 // 4, self.words, self._rank)}

    def plan(self, blank: Blank, topic_words: Iterable[str]) -> Values | None:
        """The values of the next query, or None if all have been tried."""
        asked = set(self.asked)
        sources = dict(self._sources(blank, topic_words))
        # A source that has not been tried comes first, and of those the first.
        for source in sorted(sources, key=lambda name: -self.yields.get(name, float("inf"))):
            for values in sources[source]:
                if (url := blank.url(values)) not in asked:
                    self.source = source
                    self.asked.append(url)
                    self.used += [values[box] for box in blank.boxes if box in values and self.box_works]
                    return values
        return None

    def learn(self, new_records: int) -> None:
        """Take the yield of the last query, with all its pages."""
        self.found += new_records
        before = self.yields.get(self.source, new_records)
        chance = SECOND_CHANCE * self.found / max(len(self.asked), 1)
        self.yields = {source: value + chance for source, value in self.yields.items()}
        self.yields[self.source] = MEMORY * before + (1 - MEMORY) * new_records
        if self.source.startswith(("topic", "words")) and not self.box_works:
            self.box_works = new_records > 0
            self.misses += not self.box_works

    def _sources(self, blank: Blank, topic_words: Iterable[str]) -> Iterator[tuple[str, Iterable[Values]]]:
        box = blank.boxes[self.misses // BOX_TRIES % len(blank.boxes)] if blank.boxes else ""
        spent = set(self.used).union(STOP_WORDS["en"])
        words = sorted(self.words.keys() - spent, key=self._rank, reverse=True) if box else []
        topical = list(islice(topic_words, TOPIC_WORDS))
        if box:
            yield "topic", ({box: word} for word in topical)
        yield "blank", [{}]
        for name, values in blank.choices.items():
            yield f"list {name}", [{name: value} for value in values]
        classes: dict[int, list[Values]] = {}
        for word in words:
            classes.setdefault(self.words[word].bit_length(), []).append({box: word})
        yield from ((f"words {size}", group) for size, group in classes.items())
        lists = [[(name, value) for value in values] for name, values in blank.choices.items()]
        yield "two lists", (dict(pair) for two in combinations(lists, 2) for pair in product(*two))
        if box:  # for a form that needs a word, and shows only the first of its many results
            common = nlargest(TOPIC_WORDS, self.words, self._rank) or topical
            yield "word and list", ({box: w, name: value} for w in common for each in lists for name, value in each)

    def _rank(self, word: str) -> tuple[int, str]:
        return self.words[word], word
