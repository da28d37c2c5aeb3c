"""The topic's words and those learnt from its best pages, spelt as people spell them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from focused.core.words import stems, tokens
from focused.relevance.base import Vectors
from focused.relevance.scoring.lexical import LexicalSpace
from focused.relevance.scoring.passages import Passages
from focused.relevance.topics.topic import Topic

LEARNT_WORDS = 100
LEAST_PAGES = 3  # that hold a learnt word, once there are so many
BEST_LEARNT = 0.9  # the weight of the best learnt word; the user's heaviest has 1


def lexicon(topic: Topic, words: LexicalSpace, pages: Sequence[Passages], weights: Vectors) -> dict[str, float]:
    """Best first. `weights` is the centroid axis of the lexical space."""
    heaviest = max(topic.keywords.values(), default=1.0)
    given = {word: 1.0 for word in tokens(topic.description) if any(stems(word, words.language))}
    given |= {word: weight / heaviest for word, weight in topic.keywords.items()}
    known = {" ".join(stems(word, words.language)) for word in given}

    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in Counter(word for page in pages for word in dict.fromkeys(tokens(" ".join(page)))).items():
        if (term := next(stems(word, words.language), None)) and term not in known:
            spellings[term][word] = count
    learnt = Counter(
        {
            counts.most_common(1)[0][0]: float(weights[words.dimensions[term]])
            for term, counts in spellings.items()
            if counts.total() >= min(LEAST_PAGES, len(pages))
        }
    ).most_common(LEARNT_WORDS)
    grown = {word: BEST_LEARNT * weight / learnt[0][1] for word, weight in learnt if weight > 0}
    return dict(sorted((given | grown).items(), key=lambda item: -item[1]))
