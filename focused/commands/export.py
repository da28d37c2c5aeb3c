import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake, did_you_mean
from focused.core.terminal import say
from focused.core.userfiles import user_path
from focused.core.values import listed, number

if TYPE_CHECKING:
    from focused.reports.export.tables import Filter
    from focused.storage.reader import CrawlFolder

WHAT = ("pages", "sites", "forms", "changes", "dead")
FORMATS = ("csv", "jsonl", "parquet", "md", "zip")


class Command(BaseCommand):
    def syntax(self) -> str:
        return f"[{'|'.join(WHAT)}] [folder] [-o FILE] [options]"

    def short_desc(self) -> str:
        return "Export a crawl's pages, sites, forms, changes or dead links"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("-o", "--output", metavar="FILE", help="where to write, or - for standard output (default: WHAT.FORMAT)")
        add("--format", choices=FORMATS, help="by default the file's ending, or csv; md writes a folder of files")
        add("--separator", choices=[",", ";", "tab"], default=",", help="of CSV; much of Europe's Excel wants ;")
        add("--country", default="", help="codes or names, comma-separated")
        add("--type", default="", help="html, pdf, docx, xlsx, xls, csv, txt, image, audio, video; comma-separated")
        add("--since", default="", metavar="YYYY-MM-DD", help="fetched on this day or later")
        add("--until", default="", metavar="YYYY-MM-DD", help="fetched on this day or earlier")
        add("--min-relevance", metavar="0..1", help="also under the crawl's threshold, from its WARC files")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.export.tables import TABLES
        from focused.storage.reader import CrawlFolder

        what = next((word for word in args if word in WHAT), "pages")
        args = [word for word in args if word != what]
        if len(args) > 1 and not args[0].startswith("-") and not args[1].startswith("-"):
            raise Mistake(f"cannot export {args[0]!r}; {did_you_mean(args[0], WHAT)}")
        kind, wanted, self.count = _format(what, opts), _filter(opts), 0
        target = user_path(opts.output or (what if kind == "md" else f"{what}.{kind}"))
        with CrawlFolder(self.folder(args)) as crawl:
            _protect(target)
            rows, columns = self._counted(TABLES[what].rows(crawl, wanted)), TABLES[what].columns.split()
            if kind == "md":
                from focused.reports.export.formats import write_markdown

                write_markdown(rows, target)
            elif opts.output == "-":
                _write(kind, rows, columns, crawl, sys.stdout.buffer, opts.separator)
                return
            else:
                _write_whole(target, kind, rows, columns, crawl, opts.separator)
        say(f"Wrote {target} from {crawl.path}: {self.count:,} {'row' if self.count == 1 else 'rows'}")

    def _counted(self, rows: Iterator[Any]) -> Iterator[Any]:
        for row in rows:
            self.count += 1
            yield row


def _format(what: str, opts: Namespace) -> str:
    ending = Path(opts.output or "").suffix.lstrip(".").lower()
    kind = str(opts.format or ending or "csv")
    if kind not in FORMATS:
        raise Mistake(f"cannot write {kind!r} files; {did_you_mean(kind, FORMATS)}")
    if kind in ("md", "zip") and what != "pages":
        raise Mistake(f"only pages can be exported as {kind}")
    return kind


def _filter(opts: Namespace) -> "Filter":
    from focused.documents.countries.names import country_codes
    from focused.reports.export.formats import TYPES
    from focused.reports.export.tables import Filter

    types = TYPES | {name: f"{name}/" for name in ("image", "audio", "video")}
    for name in listed(opts.type.lower()):
        if name not in types and "/" not in name:
            raise Mistake(f"unknown type {name!r}; {did_you_mean(name, types)}")
    least = None if opts.min_relevance is None else number("--min-relevance", opts.min_relevance, float, 0, 1)
    wanted_types = [types.get(name, name) for name in listed(opts.type.lower())]
    return Filter(country_codes(listed(opts.country)), wanted_types, _day(opts.since), _day(opts.until), least)


def _day(text: str) -> str:
    try:
        return text and date.fromisoformat(text).isoformat()
    except ValueError:
        raise Mistake(f"{text!r} is no date of the form YYYY-MM-DD") from None


def _protect(target: Path) -> None:
    if (
        re.match(r"(pages|forms|marks)\.jsonl|(crawl|index)[.-]|report\.html", target.name)
        and (target.parent / "crawl.sqlite").exists()
    ):
        raise Mistake(f"{target} is a crawl's own file; choose another name with -o")


def _write_whole(target: Path, kind: str, rows: Any, columns: list[str], crawl: "CrawlFolder", separator: str) -> None:
    """A failed export leaves an earlier one as it was."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f"{target.name}.part")
    try:
        with scratch.open("wb") as file:
            _write(kind, rows, columns, crawl, file, separator)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _write(kind: str, rows: Any, columns: list[str], crawl: "CrawlFolder", file: IO[bytes], separator: str) -> None:
    from focused.reports.export import formats

    if kind == "csv":
        formats.write_csv(rows, columns, file, "\t" if separator == "tab" else separator)
    elif kind == "zip":
        formats.write_zip(rows, crawl, file)
    else:
        (formats.write_jsonl if kind == "jsonl" else formats.write_parquet)(rows, columns, file)
