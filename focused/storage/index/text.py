"""Text as the index sees it. Pages and queries pass through the same folding, so they match in every script."""

import re
import unicodedata
from functools import lru_cache

import regex

# Marks count as part of a word, or Indic words would break at each vowel sign.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"

UNSPACED = r"\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNSPACED_CHARACTER = regex.compile(rf"(?V1)[\p{{L}}&&[{UNSPACED}]]\p{{M}}*")
_BEYOND_LATIN = re.compile("[\u00ad\u00df\u0300-\u1dff\u1f00-\U0010ffff]+")
# Soft hyphens, joiners, accents, and the optional vowel points of Arabic and Hebrew.
_IGNORED = re.compile(
    "[\u00ad\u0300-\u0305\u0307-\u036f\u05b0-\u05bc\u0640\u064b-\u0652\u200c\u200d\u2060\ud800-\udfff\ufe0f]"
)
_LANGUAGE_SIGN = re.compile(r"(?:\+\+(?<=\b[cfCF]..)|#(?<=\b[cfCF].))(?![a-zA-Z+#])")  # of C++, C# and F#
_ASCII = bytes(range(128))


def fold(text: str) -> str:
    """Scripts without spaces become one word for each character, so that a phrase finds any run of them."""
    if "++" in text or "#" in text:
        text = _LANGUAGE_SIGN.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", text)
    # Most pages have only a few dashes and quotes beyond ASCII. Seeing that is ten times quicker than the scan.
    rest = text.encode(errors="ignore").translate(None, _ASCII).decode()
    return text if 20 * len(rest) < len(text) and _fold_runs(rest) == rest else _fold_runs(text)


def _fold_runs(text: str) -> str:
    return _BEYOND_LATIN.sub(lambda run: _fold_run(run[0]), text)


@lru_cache(maxsize=5000)
def _fold_run(run: str) -> str:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", run).casefold())
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", unicodedata.normalize("NFC", plain))


def unspaced_characters(word: str) -> list[str]:
    return _UNSPACED_CHARACTER.findall(word)


def tidy(text: str) -> str:
    """One line that can be stored and shown."""
    return " ".join(re.sub("[\x00-\x1f\x7f\ud800-\udfff]", " ", text).split())
