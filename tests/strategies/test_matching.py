import msgpack
import numpy as np
import pytest

from focused.strategies.matching import Match, Matcher
from tests.support.dry_run import context_for
from tests.support.encoder import encoder


def matcher_for(topic, **settings):
    context = context_for(topic, **settings)
    return Matcher(context.topic, context.relevance)


def test_the_term_that_few_pages_hold_outweighs_those_on_all_of_them_also_after_a_resume():
    first, resumed = matcher_for("office hours of a dentist"), matcher_for("office hours of a dentist")
    for _ in range(40):
        first.count("Our office hours are nine to five.")
    resumed.restore(msgpack.unpackb(msgpack.packb(first.state())))
    for matcher in (first, resumed):
        common, rare = map(Match._make, matcher.match(["Office hours", "Dentists"])[0])
        assert common.coverage > rare.coverage
        assert rare.rare_coverage > 0.9 > 0.1 > common.rare_coverage
        assert rare.rare_cosine > common.rare_cosine


@pytest.mark.parametrize("topic", ["The Who", "2024", "C++"])
def test_a_topic_without_ordinary_words_can_be_matched_by_the_encoder(topic):
    encoder()
    matcher = matcher_for(topic, FOCUSED_RELEVANCE="semantic")
    for _ in range(10):
        matcher.count(f"All about {topic}")
    assert np.isfinite(matcher.match([topic, ""])[0]).all()
