from argparse import Namespace

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "DOMAIN FOLDER"

    def short_desc(self) -> str:
        return "Remove a domain and its subdomains from a crawl's files, for good"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.core.urls import is_public_suffix
        from focused.reports.page import write_report
        from focused.storage.job import domain_of
        from focused.storage.purge import purge

        if len(args) != 2:  # it cannot be undone, so the folder is never guessed
            raise Mistake("name a domain and a crawl's folder: scrapy purge DOMAIN FOLDER")
        domain, folder = domain_of(args[0], "the command"), self.folder(args[1:])
        if "/" in args[0].split("://")[-1].rstrip("/") or is_public_suffix(domain):
            raise Mistake(f"purge takes one whole domain, such as example.org, and {args[0]!r} is none")
        removed = purge(folder, domain)
        write_report(folder)
        print(printable(f"Purged {domain} from {folder}, with {removed:,} kept pages. It will not be fetched again."))
