from argparse import Namespace
from contextlib import closing
from importlib.util import find_spec

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder ...] [options]"

    def short_desc(self) -> str:
        return "Serve the crawls to an assistant, over the Model Context Protocol"

    def long_desc(self) -> str:
        return "Serve all crawls in FOCUSED_CRAWLS_DIR, and any others named, over standard input and output."

    def execute(self, args: list[str], opts: Namespace) -> None:
        if not find_spec("mcp"):
            raise Mistake('the MCP server needs its extra: pip install ".[mcp]"')
        from focused.api.assistant import WAIT, create_server
        from focused.operations.workspace import Workspace

        with closing(Workspace(self.config, self.folders(args), WAIT)) as workspace:
            create_server(workspace).run()
