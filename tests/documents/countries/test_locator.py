import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.document import Document, Link
from focused.documents.countries.content import MAX_CHARACTERS
from focused.documents.countries.domains import is_country
from focused.documents.countries.evidence import Evidence
from focused.documents.countries.gazetteer import country_words, gazetteer
from focused.documents.countries.geoip import AT_HOME, BEHIND_CDN, IN_HOSTING_COUNTRY
from focused.documents.countries.locator import locate, page_evidence

ABROAD = Evidence("address", "US", IN_HOSTING_COUNTRY, "192.0.2.1")


def verdict(text="", url="http://site.example/", address=None, in_full=True, language="en", **fields):
    document = Document(url, "text/html", text=text, language=language, **fields)
    return locate(url, page_evidence(document, in_full), address)


@pytest.mark.parametrize(
    ("country", "language", "text"),
    [
        ("BD", "en", "Visit us at Motijheel, DHAKA-1000, BANGLADESH."),
        ("BD", "en", "Call +880 2-9551234."),
        ("BD", "en", "Call (+88) 02-9551234 / 9551235, 9 to 5."),
        ("GB", "en", "Call +44 (0)20 7946 0000."),
        ("FR", "en", "Call +33.1.99.00.12.34"),
        ("BD", "en", "Our Sylhet branch lends from Tk. 5,000."),
        ("BD", "bn", "আমাদের ব্যাংকে হিসাব খুলুন।"),
        ("BD", None, "ফোন: +৮৮০১৭১১০০০০০০"),
        ("IN", "bn", "কলকাতার শাখায় ₹৫০০ জমা দিন। ভারতের সব শহরে।"),
        ("NG", "en", "Delivery in Lagos costs ₦2,000."),
        ("KE", "en", "Loans from KES 10,000 in Mombasa."),
        ("CA", "en", "Call +1 416 555 0100."),
        ("US", "en", "Albuquerque, New Mexico, United States"),
        ("PG", "en", "Port Moresby, Papua New Guinea"),
        ("AT", "de", "Unser Büro liegt in Graz, Österreich."),
        ("DE", "de", "Wir backen Brot."),
        ("MX", "es", "Envíos a todo México desde Monterrey."),
        ("SN", "fr", "Notre siège est à Dakar."),
        ("EG", "ar", "مكتبنا في القاهرة، مصر"),
        ("JP", "ja", "本社は東京にあります"),
        ("TW", "zh", "總公司位於台北，電話 +886 2 2345 6789"),
        (None, "es", "Hacemos pan."),
        (None, "en", "We have clients in Bangladesh. " * 20),
        (None, "en", "Roast the turkey, then set out the china. TRY it ALL."),
        (None, "en", "Visit our Help Center in North America for further Reading."),
        (None, "en", "Prices rose by +880 points, or +1.5 per cent."),
        (None, "en", "Index +49.25 1200 3400, at +49.123456 on the map. 3+44 20 7946 0000"),
        (None, "en", "Dhaka, Bangladesh. Kathmandu, Nepal. Colombo, Sri Lanka."),
    ],
)
def test_the_words_of_a_page(country, language, text):
    assert verdict(text, language=language).country == country


def test_each_piece_is_recorded():
    links = [Link("http://regulator.org.bd/"), Link("http://site.example/about")]
    found = verdict(
        "Deposits from BDT 500",
        margins="Dhaka, Bangladesh. +880 2 9551234, help@bank.com.bd",
        address=ABROAD,
        locales=["en-BD"],
        links=links,
    )
    assert found.country == "BD"
    assert {(piece.kind, piece.country, piece.detail) for piece in found.evidence} == {
        ("address", "US", "192.0.2.1"),
        ("tag", "BD", "en-BD"),
        ("links", "BD", "regulator.org.bd"),
        ("currency", "BD", "BDT"),
        ("place", "BD", "Dhaka"),
        ("name", "BD", "Bangladesh"),
        ("telephone", "BD", "+880"),
        ("email", "BD", "@bank.com.bd"),
    }


def test_the_domain_outweighs_all_else():
    text = "Dhaka, Bangladesh, +880 2 9551234, ৳500"
    assert verdict(text, "http://bank.co.in/", ABROAD, margins=text, locales=["bn-BD"]).country == "IN"


def test_an_edu_site_may_show_that_it_is_elsewhere():
    assert verdict("Courses", "http://college.edu/").country == "US"
    assert verdict("Courses", "http://college.edu/", margins="Dhaka, Bangladesh, +880 2 9551234").country == "BD"


def test_the_footer_outweighs_the_subject():
    story = "Banks in Dhaka lent Tk 900 crore, says the Bangladesh regulator."
    assert verdict(story).country == "BD"
    assert verdict(story, margins="London, United Kingdom. +44 20 7946 0000").country == "GB"


def test_a_worldwide_site_has_no_country():
    assert verdict("Dhaka, Bangladesh, ৳500", "https://bn.wikipedia.org/wiki/x", ABROAD, language="bn").country is None


def test_an_address_decides_alone_unless_it_is_a_cdns():
    assert verdict(address=ABROAD).country == "US"
    assert verdict(address=ABROAD._replace(weight=BEHIND_CDN)).country is None
    assert verdict("News from Paris, France", address=Evidence("address", "BD", AT_HOME, "192.0.2.2")).country == "BD"


def test_a_menu_of_all_countries_says_nothing():
    menu = "Afghanistan Albania Algeria Bangladesh Belgium Brazil Canada Chile Denmark Egypt France Nepal"
    assert verdict(margins=menu, address=ABROAD).country == "US"


@pytest.mark.parametrize(
    ("tag", "country"),
    [("bn-BD", "BD"), ("pt_br", "BR"), ("zh-Hant-TW", "TW"), ("en-US", None), ("ar_AR", None), ("DE", None)],
)
def test_without_the_words_only_tags_are_read(tag, country):
    assert verdict("Kathmandu, Nepal, +977 1 4412345", in_full=False, locales=[tag]).country == country


def test_both_ends_of_a_long_text_are_read():
    assert verdict("word " * MAX_CHARACTERS + "Printed in Dhaka, Bangladesh").country == "BD"


def test_every_bundled_city_is_found():
    assert all(map(is_country, [*country_words("cities"), *country_words("money")]))
    for code, cities in country_words("cities").items():
        for city in cities:
            assert [mention.country for mention in gazetteer("en").find(f"({city})")] == [code], city


@given(st.text(st.sampled_from("+0189৮ ().-@/$₹TkDhaka東京.bd\n\x00\ud800")), st.sampled_from([None, "bn", "../x"]))
def test_any_text_has_a_verdict(text, language):
    country, evidence = verdict(text, language=language, margins=text, locales=[text])
    assert country is None or country in {piece.country for piece in evidence}
