"""What a crawl is about."""

from dataclasses import dataclass, field


@dataclass
class Topic:
    name: str  # short: names the crawl's folder and is the first search query
    description: str  # the user's words
    keywords: dict[str, float] = field(default_factory=dict)  # words and phrases, with weights
    exclude: list[str] = field(default_factory=list)  # words and phrases that rule a page out
    related: dict[str, float] = field(default_factory=dict)  # terms of nearby topics: they count for links only
    examples: list[str] = field(default_factory=list)  # URLs or paths of pages on topic
    counterexamples: list[str] = field(default_factory=list)
    seeds: list[str] = field(default_factory=list)
    language: str | None = None  # of the description, where it can be told
    translations: dict[str, dict[str, float]] = field(default_factory=dict)  # keywords for pages in other languages
