import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake, did_you_mean
from focused.core.terminal import printable
from focused.core.values import number

if TYPE_CHECKING:
    from focused.search.accounts import Accounts


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder ...] [options]"

    def short_desc(self) -> str:
        return "Open the search pages and the dashboard"

    def long_desc(self) -> str:
        return "Serve the search pages and the dashboard, for all crawls in FOCUSED_CRAWLS_DIR and any others named."

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--host", default="127.0.0.1", help="address to listen on; any but loopback needs logins and an owner")
        add("--port", default=8700, help="default 8700; 0 takes a free one")
        add("--url", default="", help="the address that others open, as through a proxy; it too needs logins")
        add("--owner", metavar="NAME", help="make this user the owner, ask for their new password, and exit")
        add("--create", action="store_true", help="with --owner: make a new account although there are others")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.core.urls import canonical
        from focused.ui.exposure import Exposure
        from focused.ui.server import Server
        from focused.ui.site import Site

        port, url = number("--port", opts.port, int, 0, 65535), canonical(opts.url) or ""
        if opts.url and not (url.endswith("/") and url.count("/") == 3):
            raise Mistake("--url must be an http or https address with no path, such as https://crawls.example.org")
        with closing(Site(self.config, Exposure(opts.host.strip("[]"), url), self.folders(args))) as site:
            if opts.owner:
                _appoint_owner(site.accounts, opts.owner, opts.create)
                return
            if site.exposure.public and not any(user.owner for user in site.accounts.users()):
                raise Mistake("a server that others can reach needs an owner; first run: scrapy ui --owner NAME")
            server = Server(site, port)
            print(f"Search and dashboard: {server.url}  (Ctrl-C stops it)", flush=True)
            if site.exposure.public and not site.exposure.https:
                print("Passwords cross the network in the clear, unless an HTTPS proxy stands in front: see --url.")
            server.run()


def _appoint_owner(accounts: "Accounts", name: str, create: bool) -> None:
    names, known = [user.name for user in accounts.users()], accounts.named(name)
    if names and not known and not create:
        raise Mistake(f"there is no user {name!r} (--create makes one); {did_you_mean(name, names)}")
    accounts.appoint_owner(name, _new_password())
    print(printable(f"{name} is the owner, with a new {'password' if known else 'account'}."))


def _new_password() -> str:
    from getpass import getpass

    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    if (password := getpass("New password: ")) != getpass("Once more: "):
        raise Mistake("the two passwords differ")
    return password
