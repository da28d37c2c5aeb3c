"""A crawl's folder made from pages, without a crawl."""

from focused.store.database import write_meta
from focused.store.writer import PAGES, Store, json_line


def record(url, title="", text="", **fields):
    defaults = {"language": "en", "country": None, "content_type": "text/html", "fetched_at": "2025-06-01T12:00:00Z"}
    return {"url": url, "title": title, "text": text, **defaults, **fields}


def append_pages(folder, pages, commit=True):
    store = Store(folder)
    for page in pages:
        store.files.append(PAGES, json_line(page))
    store.commit() if commit else store.files.flush()
    store.close()
    return folder


def rewrite_pages(folder, pages, rewrites):
    """As a recrawl, a purge or a merge does."""
    store, draft = Store(folder), folder / "draft"
    draft.write_bytes(b"".join(map(json_line, pages)))
    store.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (PAGES, draft.stat().st_size))
    draft.replace(folder / PAGES)
    write_meta(store.db, "rewrites", rewrites)
    store.db.commit()
    store.close()
