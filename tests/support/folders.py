"""A crawl's folder made from pages, without a crawl."""

from focused.storage.database import write_meta
from focused.storage.writer import PAGES, Store, json_line


def record(url, title="", text="", **fields):
    defaults = {"language": "en", "country": None, "content_type": "text/html", "fetched_at": "2025-06-01T12:00:00Z"}
    return {"url": url, "title": title, "text": text, "relevance": 0.9, **defaults, **fields}


def append_pages(folder, pages, commit=True):
    store = Store(folder)
    for page in pages:
        store.files.append(PAGES, json_line(page))
    store.commit() if commit else store.files.flush()
    store.close()
    return folder


def rewrite_pages(folder, pages, rewrites):
    """As a recrawl, a purge or a merge does."""
    store = Store(folder)
    write_meta(store.db, "rewrites", rewrites - 1)
    store.files.rewrite(PAGES, map(json_line, pages))
    store.commit()
    store.close()


def filler():
    """Pages that no query is after, among which other words are rare."""
    return [record(f"http://filler.example/{n}", "Filler", "lorem ipsum dolor " * 8) for n in range(12)]


CLASSES = [
    record(f"http://a.example/{name}", title, text)
    for name, title, text in [
        ("society", "Social class", "The upper class and the working class differ in wealth. Class shapes a life."),
        (
            "code",
            "Writing a class",
            "In programming, a class gives an object its methods. The compiler checks the code.",
        ),
        ("lessons", "Planning a class", "A lesson for a large class keeps students busy. The teacher sets homework."),
        (
            "taxonomy",
            "Class, the rank",
            "In taxonomy a class, such as insects or amphibians, holds many animal species.",
        ),
        ("travel", "First class", "A first class ticket buys a wide seat on the train, and a meal."),
    ]
]
