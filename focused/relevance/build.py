"""Set up the relevance model that the settings ask for, or the nearest one that can be had."""

import logging
import math
from collections.abc import Sequence

import regex

from focused.core.config import Config
from focused.core.document import Document
from focused.core.errors import Failure, Mistake
from focused.relevance.base import Relevance
from focused.relevance.encoders.encoder import load_encoder
from focused.relevance.scoring.exemplars import MAX_PAGES
from focused.relevance.scoring.model import Model
from focused.relevance.scoring.translated import with_translations
from focused.relevance.topics.topic import Topic

logger = logging.getLogger(__name__)


def build_relevance(
    topic: Topic,
    config: Config,
    language: str | None = None,
    examples: Sequence[Document] = (),
    counterexamples: Sequence[Document] = (),
) -> Relevance:
    """`language` is that of the pages that the user asked for. It is the topic's too, unless that is known."""
    model = base_model(topic, config, language)
    for documents, on_topic in ((examples, True), (counterexamples, False)):
        for document in documents[:: math.ceil(len(documents) / MAX_PAGES) or 1]:
            model.mark(document, on_topic)
    return with_translations(model, topic, config)


def base_model(topic: Topic, config: Config, language: str | None) -> Model:
    spoken = topic.language or (None if language in topic.translations else language)
    model = _semantic(topic, config, spoken) if config.relevance == "semantic" else None
    model = model or Model(topic, config, spoken)
    if model.name == "lexical" and not model.words.size:
        raise Mistake(f"the topic {topic.description!r} has only numbers and very common words; add a telling word")
    return model


def _semantic(topic: Topic, config: Config, language: str | None) -> Model | None:
    name = config.encoder
    foreign = language != "en" if language else not regex.search(r"\p{Latin}|^\P{L}*$", topic.description)
    try:
        # The English encoder is not even downloaded for a topic that it cannot read.
        encoder = None if foreign and name == "english" else load_encoder(name)
        if encoder and (encoder.multilingual or not foreign):
            return Model(topic, config, language, encoder)
        why = "the topic is not in English, the encoder's language; -s FOCUSED_ENCODER=multilingual reads others"
    except Failure as failure:
        why = str(failure)
    logger.warning("Using the lexical model, which matches words and not meanings: %s", why)
    return None
