"""A crawled page's Markdown as HTML for the reader and the review. Raw HTML stays text, and no picture is loaded."""

from markdown_it import MarkdownIt
from markupsafe import Markup

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def prose(markdown: str, title: str | None) -> Markup:
    """A first heading that repeats the title is left out."""
    tokens = _parser.parse(markdown)
    if tokens and tokens[0].type == "heading_open" and tokens[1].content in (title or ""):
        del tokens[:3]
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # they rank below the dashboard's own headings
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        token.attrs.pop("style", None)
        for child in token.children or ():
            if child.type == "image":
                child.type, child.children = "text", None
            elif child.type == "link_open":
                is_web = str(child.attrs["href"]).startswith(("http://", "https://"))
                child.attrs = {"href": child.attrs["href"], "rel": "nofollow"} if is_web else {}
    return Markup(_parser.renderer.render(tokens, _parser.options, {}))


def opening(markdown: str, length: int) -> str:
    """At most `length` characters, ending with a whole line if there is one."""
    return markdown if len(markdown) <= length else markdown[:length].rpartition("\n")[0] or markdown[:length]
