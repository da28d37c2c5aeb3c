"""A site on three things called mercury, and on taxes. Nothing in a URL tells which a page is about."""

import random

from tests.support.web import WORDS, A, page

SENSES = {
    "planet": "planet orbit crater telescope solar probe transit surface gravity perihelion spacecraft astronomer "
    "eclipse rotation venus axis magnetic basin flyby sunlight",
    "element": "element liquid metal toxic amalgam cinnabar thermometer vapour compound poisoning alloy ore isotope "
    "chloride chemist atomic barometer mining density sulfide",
    "singer": "singer band album concert vocals stage guitar tour rock anthem studio piano record fans ballad opera "
    "drummer chart lyrics audience",
    "taxes": WORDS["taxes"],
}
EACH = 20  # pages


def urls(*senses):
    return sorted(f"{A}/{len(SENSES) * n + list(SENSES).index(sense)}" for sense in senses for n in range(EACH))


def sense_of(url):
    return next((sense for sense in SENSES if url in urls(sense)), None)


def site(shuffle=0):
    pages = {}
    for sense, words in SENSES.items():
        name = "levy" if sense == "taxes" else "mercury"
        for url in urls(sense):
            chance = random.Random(url)
            sentences = (chance.sample(words.split(), 4) for _ in range(8))
            text = " ".join(
                "The {} and the {} of {name} are with the {} in {}.".format(*s, name=name) for s in sentences
            )
            pages[url] = page(title=f"{name.title()} and the {' '.join(chance.sample(words.split(), 2))}", text=text)
    links = random.Random(shuffle).sample(sorted(pages), len(pages))
    return pages | {f"{A}/": page(*(f"{url}|Next" for url in links), title="Contents", text="All of our pages.")}


def answer(questions, count, sense="planet"):
    while questions.answered < count and (question := questions.question()):
        questions.answer(question.url, sense_of(question.url) == sense)
    return questions.apply()
