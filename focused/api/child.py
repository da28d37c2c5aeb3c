"""The process in which `focused.run` crawls. It reads its order from standard input, and stops when that closes."""

import json
import os
import signal
import sys
import threading
from pathlib import Path

from scrapy.cmdline import execute
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from focused.core.config import read_config
from focused.relevance.topics.loading import load_topic
from focused.storage.job import folder_for


def main() -> None:
    order = json.loads(sys.stdin.readline())
    spider, arguments = order["spider"], order["arguments"]
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    settings = _project_settings()
    settings.setdict(order["settings"], "cmdline")
    try:
        execute(["scrapy", "crawl", spider, *(f"-a{name}={value}" for name, value in arguments.items())], settings)
    except SystemExit as end:
        if end.code:
            raise
    config, out = read_config(settings), arguments.get("out", "").strip()
    topic = "" if out else load_topic(arguments.get("topic", ""), config.taxonomy).name
    folder = folder_for(out, topic, spider, config.crawls_dir)
    Path(order["answer"]).write_text(str(folder.resolve()), "utf-8")


def _project_settings() -> Settings:
    """Those of this folder's project, if it uses our commands."""
    settings = get_project_settings()
    if settings["COMMANDS_MODULE"] != "focused.commands":
        settings = Settings()
        settings.setmodule("focused.settings", "project")
    return settings


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
