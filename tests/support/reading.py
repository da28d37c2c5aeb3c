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


def article(markup):
    """A page with a menu and a footer, and this markup in the middle of its article."""
    body = f"<main><article><h1>Reefs</h1><p>{PROSE}</p>{markup}<p>{PROSE[::-1].capitalize()}.</p></article></main>"
    return f"<!doctype html><nav><a href=/>Home</a> <a href=/about>About</a></nav>{body}<footer>Reef Club</footer>"


def inset(markup):
    """The blocks that this markup makes in the middle of an article."""
    return reading(article(markup)).blocks[2:-1]
