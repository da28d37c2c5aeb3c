import pytest

from focused.documents.language import detect
from tests.support.reading import PROSE, reading

SPANISH = (
    "Los arrecifes de coral crecen en los mares cálidos, y en ellos vive una cuarta parte de las especies del mar."
)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (PROSE, "en"),
        (SPANISH, "es"),
        ("Die Riffe wachsen in warmen Meeren, und in ihnen lebt ein Viertel der Arten, die es im Meer gibt.", "de"),
        ("coral reefs", "en"),
        ("energía solar", "es"),
        ("récifs coralliens", "fr"),
        ("коралловые рифы", "ru"),
        ("ব্যাংক ঋণ", "bn"),
        ("שוניות אלמוגים", "he"),
        ("भारत में बैंकों की सूची", "hi"),
        ("Debian のパッケージ管理", "ja"),
        ("网络安全", "zh"),
        ("経済", "ja"),
        ("珊瑚礁", None),
        ("2024 — 17", None),
        ("", None),
    ],
)
def test_detect(text, language):
    assert detect(text) == language


@pytest.mark.parametrize(
    "topic", ["El Niño", "café culture", "α particles", "sushi", "lidar", "op amps", "tour de france"]
)
def test_loans_do_not_make_a_topic_foreign(topic):
    assert detect(topic) in ("en", None)


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [("en-US", SPANISH, "es"), ("gl", SPANISH, "gl"), ("pt_BR", "12", "pt"), ("{{lang}}", PROSE, "en")],
)
def test_the_text_outweighs_a_declaration_where_it_is_clear(declared, text, language):
    document = reading(f'<html lang="{declared}"><p>{text}')
    assert (document.language, document.locales) == (language, [declared])


def test_a_half_translated_page_is_in_the_language_of_its_translation():
    assert reading(f"<p>{SPANISH * 4}<p>{PROSE * 5}<p>{SPANISH * 8}").language == "es"
