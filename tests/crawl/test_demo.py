from functools import cache

from focused.core.urls import hostname_of
from focused.crawl import demo
from focused.documents.reading import read


def document(url):
    status, headers, body = demo.respond(url)
    return read(url, body, {name.lower(): value for name, value in headers.items()}) if status == 200 else None


@cache
def reachable():
    """Every URL that links lead to from the seeds, with its document if there is one."""
    found, waiting = {}, demo.seeds()
    while waiting:
        if (url := waiting.pop()) not in found:
            found[url] = page = document(url)
            waiting += [link.url for link in page.links] if page else []
    return found


def test_links_reach_every_page_and_only_one_is_dead():
    pages = {f"https://{host}{path}" for host, site in demo.sites().items() for path in site["pages"]}
    assert pages - set(reachable()) == {
        "https://reef-atlas.example/robots.txt",
        "https://reef-rescue.example/species/search",
    }
    assert [url for url, page in reachable().items() if not page] == ["https://reef-atlas.example/bleaching-survey"]


def test_every_host_is_reserved_or_says_that_it_is_fictional():
    for host in {hostname_of(url) for url in reachable()}:
        assert host.endswith((".example", ".example.com", ".example.net")) or "fictional-" in host


def test_twins_are_alike_and_what_is_lacking_is_not_found():
    assert demo.respond("http://www.reef-atlas.example/polyps") == demo.respond("https://reef-atlas.example/polyps")
    assert demo.respond("https://portal.example/robots.txt")[0] == demo.respond("https://else.example/")[0] == 404


def test_the_report_is_a_pdf_that_can_be_read():
    report = reachable()["https://fictional-reserve.org.bd/annual-report.pdf"]
    assert (report.content_type, report.title) == ("application/pdf", "Annual financial stability report")
    assert "Non-performing loans remain the main risk" in report.text
