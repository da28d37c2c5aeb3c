"""Every name of the first release still works."""

import re
from argparse import ArgumentParser
from contextlib import closing
from inspect import signature
from pkgutil import resolve_name

import pytest
from scrapy.settings import Settings

from focused import settings
from focused.core.endings import Ending
from focused.core.reasons import Reason
from focused.ui.app import create_app
from focused.ui.exposure import Exposure
from focused.ui.site import Site
from tests.support.pages import settings_for
from tests.support.released import NAMES

# The documented import paths, each with its first parameters and its attributes.
PATHS = {
    "focused:run": ("topic spider settings quiet", ""),
    "focused:Results": ("folder", "pages forms status"),
    "focused:Mistake": ("", "args"),
    "focused:Failure": ("", "args"),
    "focused.addon:Addon": ("crawler", "update_settings"),
    "focused.documents.reading:read": ("url body headers", ""),
    "focused.items:PageItem": (" ".join(NAMES["page_fields"]), ""),
    "focused.spiders.base:FocusedSpider": ("", "strategy parse"),
    "focused.strategies.adaptive:Adaptive": ("context", "visit"),
    "focused.strategies.base:Strategy": ("context", "visit discover miss review idle state restore"),
    "focused.strategies.base:Context": ("topic relevance settings budget can_search", ""),
    "focused.strategies.base:Page": ("entry document judgement links waiting fetched", ""),
    "focused.strategies.base:Offer": ("url score evidence anchor", ""),
    "focused.strategies.base:Rescore": ("scores", ""),
    "focused.strategies.base:Review": ("limit host", ""),
    "focused.strategies.base:Search": ("query", ""),
    "focused.strategies.base:Backlinks": ("url", ""),
    "focused.strategies.base:Stop": ("why", ""),
}


@pytest.mark.parametrize("path", PATHS)
def test_documented_objects_keep_their_paths(path):
    found, (parameters, attributes) = resolve_name(path), map(str.split, PATHS[path])
    assert not parameters or list(signature(found).parameters)[: len(parameters)] == parameters
    assert [name for name in attributes if not hasattr(found, name)] == []


def test_settings_reasons_and_endings_stay():
    assert NAMES["settings"].keys() <= vars(settings).keys()
    assert set(NAMES["reasons"]) <= set(Reason)
    assert set(NAMES["endings"]) <= set(Ending)


@pytest.mark.parametrize("name", NAMES["options"])
def test_commands_keep_their_options(name):
    command, parser = resolve_name(f"focused.commands.{name}:Command")(), ArgumentParser(conflict_handler="resolve")
    command.settings = Settings()
    command.add_options(parser)
    assert set(NAMES["options"][name]) <= set(re.findall(r"-[\w-]+", parser.format_help()))


def test_routes_stay(tmp_path):
    with closing(Site(settings_for(tmp_path), Exposure())) as site:
        rules = create_app(site).url_map.iter_rules()
        assert set(NAMES["routes"]) <= {f"{method} {rule.rule}" for rule in rules for method in rule.methods}
