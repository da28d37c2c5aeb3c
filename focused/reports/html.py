"""Self-contained pages, from the templates beside this file. Every value is escaped."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, FunctionLoader, StrictUndefined

from focused.core.files import replacing


@cache
def environment() -> Environment:
    loader = FunctionLoader(lambda name: (files("focused.reports") / "templates" / name).read_text("utf-8"))
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {
        "count": "{:,}".format,
        "percent": "{:.0%}".format,
        "short": lambda url: unquote(url.partition("://")[2]).removeprefix("www."),
    }
    return templates


def write_page(path: Path, template: str, **values: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(environment().get_template(template).render(values), "utf-8", errors="replace")
