import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake, did_you_mean
from focused.core.terminal import say
from focused.core.userfiles import user_path
from focused.core.values import number

WHAT = ("pages", "sites", "forms", "changes", "dead", "tables", "records", "chunks", "card")
FORMATS = ("csv", "xlsx", "jsonl", "parquet", "md", "zip")


class Command(BaseCommand):
    def syntax(self) -> str:
        return f"[{'|'.join(WHAT)}] [folder] [-o FILE] [options]"

    def short_desc(self) -> str:
        return "Export a crawl's pages, tables, records, chunks, changes, sites, forms, dead links or data card"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("-o", "--output", metavar="FILE", help="where to write, or - for standard output (default: WHAT.FORMAT)")
        add("--format", choices=FORMATS, help="by default the file's ending, or csv; md writes a folder of files")
        add("--separator", choices=[",", ";", "tab"], default=",", help="of CSV; much of Europe's Excel wants ;")
        add("--country", default="", help="codes or names, comma-separated")
        add("--type", default="", help="such as html, pdf, docx, xlsx, csv, txt, json or image; comma-separated")
        add("--site", default="", help="a domain, with its subdomains")
        add("--since", default="", metavar="YYYY-MM-DD", help="fetched on this day or later; or a month or a year")
        add("--until", default="", metavar="YYYY-MM-DD", help="fetched on this day or earlier")
        add("--min-relevance", metavar="0..1", help="also under the crawl's threshold, from its WARC files")
        add("--history", action="store_true", help="of tables: each cell's values in all recrawls")
        add("--size", metavar="N", help="of chunks: the most characters in one (default: 2000)")
        add("--vectors", action="store_true", help="of chunks: add each one's vector, from FOCUSED_ENCODER")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.export import FORMATS_OF, export, is_folder
        from focused.reports.filters import Filters

        what = next((word for word in args if word in WHAT), "pages")
        args = [word for word in args if word != what]
        if len(args) > 1 and not args[0].startswith("-") and not args[1].startswith("-"):
            raise Mistake(f"cannot export {args[0]!r}; {did_you_mean(args[0], WHAT)}")
        kind = opts.format or Path(opts.output or "").suffix.lstrip(".").lower() or FORMATS_OF[what][0]
        filters, folder = Filters.parse(vars(opts), {}), self.folder(args)
        path = user_path(opts.output or (what if is_folder(what, kind) else f"{what}.{kind}"))
        target = sys.stdout.buffer if opts.output == "-" else path
        count = export(folder, what, target, kind, filters, **self._options(what, opts))
        if opts.output != "-":
            rows = "" if what == "card" else f": {count:,} {'row' if count == 1 else 'rows'}"
            say(f"Wrote {path} from {folder}{rows}")

    def _options(self, what: str, opts: Namespace) -> dict[str, Any]:
        from focused.documents.chunks import DEFAULT_SIZE, MIN_SIZE

        for name, owner in (("history", "tables"), ("size", "chunks"), ("vectors", "chunks")):
            if getattr(opts, name) and what != owner:
                raise Mistake(f"--{name} is an option of `export {owner}`")
        return {
            "separator": opts.separator.replace("tab", "\t"),
            "history": opts.history,
            "size": number("--size", opts.size or DEFAULT_SIZE, int, MIN_SIZE),
            "encoder": self.config.encoder if opts.vectors else "",
        }
