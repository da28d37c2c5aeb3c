"""`scrapy train`: a page classifier from examples, or a form classifier from labelled forms."""

from argparse import ArgumentParser, Namespace
from shlex import quote
from typing import TYPE_CHECKING

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.core.userfiles import user_path

if TYPE_CHECKING:
    from focused.core.document import Document


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[EXAMPLE ...] [--against EXAMPLE ...] [--crawl DIR] [--marks FILE] [-o FILE]"

    def short_desc(self) -> str:
        return "Train a page classifier from example pages"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. An EXAMPLE is a file, a folder, a URL or a list of URLs."

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("examples", nargs="*", metavar="EXAMPLE", help="pages on topic")
        parser.add_argument(
            "--against", nargs="+", action="extend", default=[], metavar="EXAMPLE", help="pages off topic"
        )
        parser.add_argument(
            "--crawl", metavar="DIR", help="a crawl whose pages were marked in `scrapy ui` or in --marks"
        )
        parser.add_argument("--marks", metavar="FILE", help="a list or CSV file with a URL and yes or no in each row")
        parser.add_argument("--forms", metavar="FILE", help="train the deep web spider's form classifier instead")
        parser.add_argument("-o", "--out", metavar="FILE", help="default: classifier.json, or forms.json with --forms")

    def execute(self, args: list[str], opts: Namespace) -> None:
        if unknown := [arg for arg in args if arg.startswith("-")]:
            raise Mistake(f"unknown option {unknown[0]}; pages on topic come first, and others after --against")
        opts.examples += args  # those that follow an option
        has_pages = opts.examples or opts.crawl or opts.marks
        if opts.forms and (has_pages or opts.against):
            raise Mistake("--forms trains another classifier, and takes no example pages")
        if opts.forms:
            from focused.documents.forms.training import train_forms

            print(train_forms(user_path(opts.forms), user_path(opts.out or "forms.json")))
        elif has_pages:
            self._train_pages(opts)
        else:
            raise Mistake("name some pages on topic, as in: scrapy train good/ --against bad/")

    def _train_pages(self, opts: Namespace) -> None:
        from focused.core.verdicts import read_verdicts
        from focused.relevance.classifier.card import check_target, report, save
        from focused.relevance.classifier.model import FILE_NAME
        from focused.relevance.classifier.training import train
        from focused.relevance.topics.examples import load_examples
        from focused.reports.verdicts import marked_pages
        from focused.storage.reader import find_folder

        config, out = self.config, user_path(opts.out or FILE_NAME)
        check_target(out)
        verdicts = read_verdicts(opts.marks) if opts.marks else {}
        given = {"on topic": opts.examples, "off topic": opts.against, "marks": [opts.marks] if opts.marks else []}
        sources = [f"{side}: {source}" for side, sources in given.items() for source in sources]
        if opts.crawl:
            right, wrong, source = marked_pages(find_folder(opts.crawl, config.crawls_dir), verdicts)
            sources.append(source)
            print(printable(source))
        else:
            right, wrong = (
                load_examples([url for url in verdicts if verdicts[url] == side], self._fetch) for side in (True, False)
            )
        right += load_examples(opts.examples, self._fetch)
        wrong += load_examples(opts.against, self._fetch)
        training = train(right, wrong, config)
        card = save(training, out, sources)
        print(report(training), end="\n\n")
        print(printable(f"Saved {out} and {card}. Crawl with -s FOCUSED_CLASSIFIER={quote(str(out))}"))

    def _fetch(self, urls: list[str]) -> "list[Document]":
        from focused.crawl.child import fetch_documents

        return fetch_documents(urls, self.config)
