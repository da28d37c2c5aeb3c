"""Reading a reply without a crawl."""

from focused.documents.reading import Options, read

URL = "http://example.org/dir/page"
PROSE = (
    "Reefs are built by colonies of small animals, which lay down limestone over thousands of years. "
    "They shelter a quarter of all the species in the sea, and they break the waves that would wear away the coast. "
    "When the water stays too warm for some weeks the corals expel their algae, turn white and often starve."
)


def reading(body, content_type="text/html", url=URL, headers=None, **options):
    body = body.encode() if isinstance(body, str) else body
    return read(url, body, {"content-type": content_type, **(headers or {})}, Options(**options))


def urls(document):
    return [link.url.removeprefix("http://example.org") for link in document.links]
