from argparse import Namespace

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "URL [folder]"

    def short_desc(self) -> str:
        return "Show the path and scores that led to a page, or why it was not fetched or kept"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.core.seedlists import url_of
        from focused.reports.why import explain
        from focused.storage.reader import CrawlFolder

        args = sorted(args, key=lambda word: "://" not in word)  # either order will do
        if not args or not (url := url_of(args[0])):
            raise Mistake("name a URL: scrapy why URL [folder]")
        with CrawlFolder(self.folder(args[1:])) as folder:
            explanation = explain(folder, url)
        print(printable(f"{url} in {folder.path}"), printable(explanation.verdict), sep="\n")
        if explanation.path:
            print("\nscore  relevance  path")
        for step in explanation.path:
            relevance = "" if step.relevance is None else f"{step.relevance:.2f}"
            by = f'  "{step.anchor[:60]}"' if step.anchor else ""
            by += "" if step.origin == "link" else f"  ({step.origin})"
            print(printable(f"{step.score:5.2f}  {relevance:>9}  {step.url}{by}"))
