"""Identifies the language of a text: by its script, then by its commonest words, then by their spelling."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache

_SAMPLE = 300  # characters from each of three places
_FEW_WORDS = 12

_BY_SCRIPT = {
    "GREEK": "el", "HEBREW": "he", "ARMENIAN": "hy", "GEORGIAN": "ka", "BENGALI": "bn", "GURMUKHI": "pa",
    "GUJARATI": "gu", "ORIYA": "or", "TAMIL": "ta", "TELUGU": "te", "KANNADA": "kn", "MALAYALAM": "ml",
    "SINHALA": "si", "THAI": "th", "LAO": "lo", "TIBETAN": "bo", "MYANMAR": "my", "KHMER": "km", "ETHIOPIC": "am",
    "HANGUL": "ko", "THAANA": "dv",
}  # fmt: skip
# Where languages share a script: each one's commonest words, then the letters that few others have.
_PROFILES = {
    "en": ("the of and to in is that for with are was on as by it this from be or at an a which not you have", ""),
    "de": ("der die und das ist nicht von mit den für auf ein eine im zu sich des dem auch werden in an es", "äöüß"),
    "fr": ("le la les de des et est un une du en que qui pour dans sur au pas par il ce avec sont aux à", "éèêçœàù"),
    "es": ("el la los las de del y en que es un una por para con se no su al como más lo a pero sus", "ñáéíóú"),
    "pt": ("o a os as de do da dos das e em que é um uma para com não por no na se ao mais são", "ãõçáéêíóú"),
    "it": ("il la le di del della e è che un una per con non in si sono dei gli da al nel delle anche a", "àèìòù"),
    "ca": ("el la els les de del i en que és un una per amb no es al als dels més com aquest a", "àèòçéí"),
    "ro": ("și şi de la în un o cu pe este nu care din pentru să se mai sunt sau al că a", "ăâîșțşţ"),
    "nl": ("de het een en van is dat op te in voor met zijn niet die aan ook wordt er worden naar", ""),
    "af": ("die en van is dat op te in vir met nie het om word ook aan wat sy ons hulle", ""),
    "sv": ("och att det som en på är av för med till den inte ett har om de i kan från", "åäö"),
    "da": ("og at det som en på er af for med til den ikke et har om de i kan fra blev efter være ud", "åæø"),
    "no": ("og at det som en på er av for med til den ikke et har om de i kan fra å ble etter være ut", "åæø"),
    "is": ("og að er á í sem um við til það ekki með fyrir var af en", "þðæ"),
    "fi": ("ja on ei että se oli ovat tai kun myös mutta sen joka kuin voi ole sekä jos mukaan", "äö"),
    "et": ("ja on ei et see oli või kui ka mis ning oma aga kes seda siis selle", "õäöü"),
    "hu": ("a az és hogy nem is egy van meg de vagy csak már mint ez el kell volt", "őűáéöü"),
    "pl": ("i w z na się nie do jest że to o a jak od po przez dla są oraz lub", "ąćęłńśźżó"),
    "cs": ("a v se na je že s z o do pro to k jako jsou nebo ale by od při který které", "ěřůčšžý"),
    "sk": ("a v sa na je že s z o do pre to k ako sú alebo ale by od pri ktorý ktoré aj", "ľĺôčšžý"),
    "sl": ("in je v se na za da so z s ki pa ne tudi ali od kot po lahko bo", "čšž"),
    "hr": ("i je u se na za da su s od koji ne ili kao što iz će biti koje nije", "čćđšž"),
    "lt": ("ir yra kad su iš į bet kaip tai ar buvo nuo apie taip jo arba", "ąčęėįšųūž"),
    "lv": ("un ir ar no par ka uz kas vai arī bet lai tā nav kā pēc", "āčēģīķļņšūž"),
    "tr": ("ve bir bu için ile de da olarak olan çok daha en gibi veya ne kadar sonra değil", "ğışçöü"),
    "sq": ("dhe të në e i për me që një nga është së më nuk janë si", "ëç"),
    "id": ("yang dan di untuk dengan ini dari dalam tidak pada adalah itu ke akan atau juga oleh", ""),
    "tl": ("ang ng mga sa na at ay para hindi ito si kung may mula siya", ""),
    "sw": ("na ya wa kwa ni za katika la kuwa cha kama hii au lakini kwamba", ""),
    "vi": ("và của là các có trong được cho không những với một này để người", "ăđơưạảấầậắếềệịọốồộớờợụủứừử"),
    "ru": ("и в не на что с по это как для из к от или при был его также все", "ыэёъщ"),
    "uk": ("і в не на що з та до це як для у від або при був його також", "іїєґщ"),
    "bg": ("и в не на че с по това като за от да се е са или ще към", "ъщ"),
    "sr": ("и у не на да је се су за од са који као или што из", "ђћџљњј"),
    "kk": ("және мен бұл үшін бойынша деп бір да де бар", "әғқңөұүһіы"),
    "ar": ("في من على إلى أن عن مع هذا التي الذي هذه ما لا أو", "ةيكىإأ"),
    "fa": ("و در به از که این را با است برای آن یک می شود", "پچژگکی"),
    "ur": ("کے میں کی ہے اور سے کو کا نے پر ہیں یہ کہ", "ٹڈڑںھہےکی"),
    "hi": ("के में की है और से को का पर हैं यह एक लिए ने", ""),
    "mr": ("आणि आहे या व हे आहेत त्या मध्ये करण्यात एक होते", "ळ"),
    "ne": ("र छ पनि छन् यो गर्न भएको लागि हो एक गरेको", ""),
}
# Detection confuses each of these languages with the listed ones, so a page that declares it is believed.
_CONFUSED_WITH = {
    "ms": "id", "bs": "hr", "sr": "hr bg", "nn": "no da", "no": "da", "da": "no", "gl": "es pt", "af": "nl",
    "as": "bn", "yi": "he", "ti": "am", "mk": "sr bg", "be": "ru uk", "az": "tr", "ps": "fa ur", "mn": "ru kk",
    "ky": "ru kk", "tg": "ru", "ja": "zh", "sa": "hi", "ku": "tr fa", "lb": "de", "fo": "is", "fy": "nl",
}  # fmt: skip
_CODE_ALIASES = {"nb": "no", "iw": "he", "in": "id", "fil": "tl", "jp": "ja", "cz": "cs", "cn": "zh"}
_TO_SPACES = re.compile(r"""[.,;:!?()"“”«»،।'’/-]""")
_ASCII_LETTERS = bytes([*range(65, 91), *range(97, 123)])
_BEYOND_ASCII = re.compile(r"[^\0-\xbf\u2000-\u2bff]")


def _index_profiles() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    by_word, by_letter = defaultdict(list), defaultdict(list)
    for language, (words, letters) in _PROFILES.items():
        for word in words.split():
            by_word[word].append(language)
        for letter in letters:
            by_letter[letter].append(language)
    return dict(by_word), dict(by_letter)


_BY_WORD, _BY_LETTER = _index_profiles()


def detect(text: str) -> str | None:
    """An ISO 639-1 code, or None when unsure."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[len(text) * fifth // 5 :][:_SAMPLE] for fifth in (1, 2, 3))
    letters = [] if text.isascii() else _BEYOND_ASCII.findall(text)
    script = _main_script(text, letters)
    if script == "CJK":
        return _chinese_or_japanese([letter for letter in letters if _script_of(letter) == "CJK"])
    if script in _BY_SCRIPT:
        return _BY_SCRIPT[script]
    words = _TO_SPACES.sub(" ", text).split()
    if script != "LATIN":
        words = [word for word in words if not word.isascii()]
    if (len(words) > _FEW_WORDS or script == "DEVANAGARI") and (
        language := _vote(list(map(str.lower, words)), letters)
    ):
        return language
    if script not in ("LATIN", "CYRILLIC", "ARABIC"):
        return None
    from focused.documents.spelling import by_spelling

    return by_spelling(list(filter(str.isalpha, words))[: 2 * _FEW_WORDS])


def _chinese_or_japanese(letters: list[str]) -> str | None:
    """By kana or, in a few words without any, by forms of characters that only one of the two uses."""
    if sum("\u3040" < letter < "\u3100" for letter in letters) * 20 > len(letters):
        return "ja"
    if len(letters) > _FEW_WORDS or not all(letter.encode("shift_jis", "ignore") for letter in letters):
        return "zh"
    return (
        None
        if all(letter.encode("gb2312", "ignore") or letter.encode("big5", "ignore") for letter in letters)
        else "ja"
    )


def _main_script(text: str, letters: list[str]) -> str:
    """Latin letters count for less, since texts in other scripts are full of English terms."""
    if not letters:
        return "LATIN"
    script, count = Counter(map(_script_of, letters)).most_common(1)[0]
    encoded = text.encode(errors="replace")
    latin = len(encoded) - len(encoded.translate(None, _ASCII_LETTERS))
    return script if count * (5 if script in ("CJK", "HANGUL") else 2) > latin else "LATIN"


@lru_cache(maxsize=10_000)
def _script_of(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script


def _vote(words: list[str], letters: list[str]) -> str | None:
    """The language whose common words and letters the text has most of, if it clearly leads the next."""
    scores: defaultdict[str, float] = defaultdict(float)
    matches: defaultdict[str, int] = defaultdict(int)
    for table, found in ((_BY_WORD, words), (_BY_LETTER, letters)):
        for feature, count in Counter(filter(table.__contains__, found)).items():
            weight = (count / len(table[feature])) ** 0.5
            for language in table[feature]:
                scores[language] += weight
                matches[language] += 1
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True) or [""]
    is_clear = not others or scores[best] >= 1.2 * scores[others[0]]
    return best if is_clear and matches[best] >= min(3 + len(words) // 60, len(words) // 4 + 1) else None


def language_of(text: str, locales: list[str]) -> str | None:
    """The text's own language where that is clear, since templates often declare the wrong one."""
    declared, detected = _declared(locales), detect(text)
    if detected == "en" and declared != "en" and not text.isascii():
        detected = _translation_language(text) or detected
    if not declared or not detected:
        return declared or detected
    is_known = declared in _PROFILES or declared in _BY_SCRIPT.values() or declared == "zh"
    if len(text) < 100 or detected in _CONFUSED_WITH.get(declared, "") or not (is_known or detected == "en"):
        return declared
    return detected


def _declared(locales: list[str]) -> str | None:
    tag = re.split("[-_]", locales[0].lower())[0] if locales else ""
    return _CODE_ALIASES.get(tag, tag) if re.fullmatch("[a-z]{2,3}", tag) and tag not in ("und", "mul", "zxx") else None


def _translation_language(text: str) -> str | None:
    """A language other than English that fills a third of the text: half-translated pages look English."""
    votes = Counter(detect(text[len(text) * part // 9 :][:_SAMPLE]) for part in range(9))
    return next((language for language, count in votes.items() if language not in ("en", None) and count >= 3), None)
