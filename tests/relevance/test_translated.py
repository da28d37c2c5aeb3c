import pytest

from focused.core.config import DEFAULTS
from focused.core.document import Document
from focused.relevance.build import build_relevance
from focused.relevance.topics.loading import load_topic
from tests.support.encoder import encoder
from tests.support.web import page

TEXTS = {  # on finance, and on cooking
    "bn": (
        "আমাদের ব্যাংকের সঞ্চয়ী হিসাবে আমানতের সুদ বেড়েছে। ছোট ব্যবসার জন্য সহজ কিস্তিতে ঋণ পাওয়া যায়।",
        "সরিষা দিয়ে ইলিশ মাছ রান্না করতে প্রথমে মাছ ধুয়ে হলুদ ও লবণ মাখিয়ে নিন। গরম ভাতের সঙ্গে পরিবেশন করুন।",
    ),
    "es": (
        "El banco ha bajado el tipo de interés de las hipotecas y de los préstamos para que las familias ahorren.",
        "Siéntese en el banco del jardín mientras el arroz se cuece con el azafrán y las verduras de la huerta.",
    ),
    "ja": (
        "当銀行は預金の金利を引き上げ、住宅ローンの相談も受け付けています。",
        "鍋に水を入れて、野菜と魚をゆっくり煮込みます。",
    ),
    "zh": ("本行下调了贷款利率，并为存款客户提供新的理财产品。", "把鱼洗干净，加入姜和葱，用大火蒸十分钟即可。"),
    "ar": (
        "أعلن البنك خفض سعر الفائدة على القروض والودائع لتشجيع الاستثمار.",
        "اغسل الأرز جيدا ثم أضف الدجاج والبصل واتركه على نار هادئة.",
    ),
    "hi": ("बैंकों ने जमा पर ब्याज बढ़ाया और निवेशकों के लिए नया ऋण शुरू किया।", "दाल को धोकर नमक और हल्दी के साथ धीमी आंच पर पकाएं।"),
    "ru": (
        "Банк снизил процентные ставки по кредитам и вкладам.",
        "Положите огурцы в банку и залейте горячим рассолом.",
    ),
}


@pytest.fixture
def finance():
    return build_relevance(load_topic("finance"), DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})


@pytest.mark.parametrize("language", TEXTS)
def test_finance_is_told_from_cooking(finance, language):
    pages = [Document("http://a.org/", "text/html", text=text, language=language) for text in TEXTS[language]]
    assert [finance.judge(page).keep for page in pages] == [True, False]


def test_an_anchor_in_another_script_scores_on_an_english_page(finance):
    loans, recipes = finance.similarities(["ঋণের সুদ products and services", "মাছের রেসিপি"])
    assert loans > 0.5 > recipes


def test_excluded_words_still_rule_a_page_out():
    topic = load_topic("finance")
    topic.exclude = ["কিস্তি"]
    relevance = build_relevance(topic, DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})
    assert not relevance.judge(Document("http://a.org/", "text/html", text=TEXTS["bn"][0], language="bn")).keep


def test_a_finance_crawl_keeps_bengali_bank_pages_with_the_english_encoder(web, crawl):
    encoder()
    site, (bank, fish) = "http://bank.example.com.bd", TEXTS["bn"]
    web.pages = {
        f"{site}/": page("/1|মাছের রেসিপি", "/2|ঋণের সুদ", title="স্বাগতম", text="আমাদের পাতায় আপনাকে স্বাগত জানাই।"),
        f"{site}/1": page(title="ইলিশ", text=fish),
        f"{site}/2": page(title="আমাদের সেবা", text=bank),
    }
    settings = ("FOCUSED_RELEVANCE=semantic", "FOCUSED_TAXONOMY=bundled", "CONCURRENT_REQUESTS=1")
    assert crawl(*settings, topic="finance", country="bd", seeds=site).kept == [f"{site}/2"]
    assert web.asked == [f"{site}/", f"{site}/2", f"{site}/1"]
