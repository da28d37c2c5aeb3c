import json
import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.core.userfiles import user_path
from focused.core.values import number


class Command(BaseCommand):
    def syntax(self) -> str:
        return '"query" [folder] [options]'

    def short_desc(self) -> str:
        return "Search your crawls, or the web"

    def long_desc(self) -> str:
        return 'Search all crawls, or the one named. A query may hold words, "phrases" and -exclusions.'

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--profession", help="rank for a profession, such as teacher, or for one in your own words")
        add("--web", action="store_true", default=None, help="search the web, not the crawls")
        add("--no-web", action="store_false", dest="web", help="never search the web, even if no crawled page matches")
        add("--refresh", action="store_true", help="do not answer from the query log")
        add("--country", help="only pages from these countries: codes or names, comma-separated")
        add("--type", help="only these types, comma-separated: html, pdf, docx, xlsx, csv, text, media and so on")
        add("--site", help="only this domain and its subdomains")
        add("--source", help="only this group of FOCUSED_SOURCE_GROUPS, or other")
        add("--since", metavar="DATE", help="only pages from this day, month or year on")
        add("--until", metavar="DATE", help="only pages up to this day, month or year")
        add("--page", default=1, metavar="N", help="which page of results")
        add("--limit", default=10, metavar="N", help="results on a page (default 10)")
        add("--json", action="store_true", help="print one JSON object")
        add("--history", choices=["show", "erase", "off", "on"], help="look after the terminal's query log")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.filters import Filters
        from focused.search.engine import SearchEngine
        from focused.search.library import MAX_RESULTS, SearchRequest
        from focused.search.printing import reply_lines
        from focused.search.professions import profession_of
        from focused.search.query import Query
        from focused.search.terminal import ask, terminal_log
        from focused.storage.reader import crawl_folders

        root = user_path(self.config.crawls_dir)
        if opts.history:
            self._history(root, opts.history, " ".join(args))
            return
        text, named = self._query_and_folder(args, root)
        folders = [named] if named else crawl_folders(root)
        question = SearchRequest(
            Query.parse(text),
            profession_of(opts.profession) if opts.profession else None,
            Filters.parse(vars(opts), self.config.source_groups),
            page=number("--page", opts.page, int, 1),
            size=number("--limit", opts.limit, int, 1, MAX_RESULTS),
        )
        engine = SearchEngine(self.config)
        if not folders and not opts.web and (opts.web is False or not engine.can_search_web):
            raise Mistake(f'there is no crawl in {root}/; name one: scrapy search "query" FOLDER')
        web = False if named and opts.web is None else opts.web  # a miss in a chosen crawl is an answer
        question, reply = ask(engine, question, folders, terminal_log(root), web, opts.refresh)
        engine.library.close()
        if opts.json:
            hits = [asdict(hit) | {"snippet": "".join(text for text, _ in hit.snippet)} for hit in reply.answer.hits]
            origin = {"web": reply.web, "logged_at": reply.logged_at, "any_term": question.any_term}
            print(json.dumps({"query": question.query.text, **origin, **asdict(reply.answer), "hits": hits}))
        else:
            width, styled = min(shutil.get_terminal_size().columns, 120), sys.stdout.isatty()
            print(*reply_lines(question, reply, max(width, 40), styled and not os.getenv("NO_COLOR")), sep="\n")

    def _query_and_folder(self, args: list[str], root: Path) -> tuple[str, Path | None]:
        """The query may come without quotes. The last word is a crawl if it is one, or looks like a path."""
        from focused.storage.database import DATABASE

        if unknown := next((word for word in args if word.startswith("--")), None):
            raise Mistake(f"unknown option {unknown}")
        if not "".join(args).strip():
            raise Mistake('give a query: scrapy search "coral bleaching"')
        *words, last = args
        is_crawl = any(os.path.isfile(place / last / DATABASE) for place in (Path(), root))  # noqa: PTH113 - any length
        if words and (is_crawl or last.startswith(("/", "./", "../", "~/", f"{root.name}/"))):
            return " ".join(words), self.folder([last])
        return " ".join(args), None

    @staticmethod
    def _history(root: Path, action: str, typed: str) -> None:
        from focused.search.log import MAX_QUERIES, QueryLog
        from focused.search.printing import age
        from focused.search.terminal import ASKER
        from focused.search.users import UserDatabase

        log = QueryLog(UserDatabase(root), ASKER)
        if action == "show":
            for entry in log.entries(typed, MAX_QUERIES):
                print(printable(f"{age(entry.answered_at):>15}  {entry.text}  ({'web' if entry.web else 'crawls'})"))
        elif typed:
            raise Mistake(f"--history {action} applies to the whole log, and takes no query")
        elif action == "erase":
            print(f"Queries erased: {log.erase():,}")
        else:
            log.switch(action == "on")
            print(f"The terminal's query log is {action}.")
