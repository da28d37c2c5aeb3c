import csv

import pycountry
import pytest

from focused.core.urls import canonical, hostname_of
from focused.documents.countries.domains import country_of_domain, is_country
from tests.support.needs import shared


@pytest.mark.parametrize(
    ("host", "country"),
    [
        ("www.bank.com.bd", "BD"),
        ("bank.bd.", "BD"),
        ("bank.co.uk", "GB"),
        ("উদাহরণ.বাংলা", "BD"),
        ("пример.рф", "RU"),
        ("例子.中国", "CN"),
        ("مثال.مصر", "EG"),
        ("agency.gov", "US"),
        ("college.edu", "US"),
        ("college.edu.au", "AU"),
        ("museum.berlin", "DE"),
        ("startup.io", None),
        ("www.startup.ai", None),
        ("someone.github.io", None),
        ("shop.co", None),
        ("banco.com.co", "CO"),
        ("agency.eu", None),
        ("bd.example.com", None),
        ("host.zz", None),
        ("bd", None),
        ("127.0.0.1", None),
        ("[::1]", None),
    ],
)
def test_country_of_domain(host, country):
    assert country_of_domain(hostname_of(canonical(f"http://{host}/"))) == country


def test_the_bundled_codes_are_those_of_the_standard():
    assert all(is_country(country.alpha_2) for country in pycountry.countries)


def test_university_hosts_from_their_names_alone():
    with shared("sets", "country", "sites.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert sum(country_of_domain(row["host"]) == row["country"] for row in rows) / len(rows) >= 0.92
