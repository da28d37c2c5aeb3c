"""What a mark, a review or a rejudge has changed in the corpus, in words."""

from collections.abc import Iterator

from focused.corpus.pages import Change

SHOWN = 8  # of the pages that came, and of those that went


def change_lines(change: Change, preview: bool = False, in_full: bool = False) -> Iterator[str]:
    if change.pending:
        yield "The crawl is running. It takes up the marks now, and corrects its other pages when it ends."
        return
    came, went, holds = ("would come", "would go", "would hold") if preview else ("came", "went", "holds")
    size = f"{change.kept:,} page{'s' * (change.kept != 1)}"
    yield f"The corpus {holds} {size}: {len(change.came):,} {came} and {len(change.went):,} {went}."
    for sign, pages in (("+", change.came), ("-", sorted(change.went, key=lambda page: page.relevance))):
        for page in pages[: None if in_full else SHOWN]:
            yield f"  {sign} {page.relevance:.2f}  {page.title[:50]:50}  {page.url}"
        if not in_full and len(pages) > SHOWN:
            yield f"  {sign} and {len(pages) - SHOWN:,} more"
    if change.unavailable:
        yield f"{change.unavailable:,} more are on topic, but the archive lacks them (see FOCUSED_WARC)."
