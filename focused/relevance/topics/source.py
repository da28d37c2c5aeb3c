"""A topic file's text: parsing it as TOML or YAML, and finding the line of a mistake."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any, NoReturn

from focused.core.errors import Mistake

SUFFIXES = (".toml", ".yaml", ".yml")

Keys = tuple[str, ...]


@dataclass
class TopicFile:
    name: str
    text: str

    def fail(self, keys: Keys, message: str) -> NoReturn:
        raise Mistake(f"{self.place(keys)}: {message}")

    def place(self, keys: Keys) -> str:
        """The file and line of a key or list item, found by looking for each of its ancestors in turn."""
        text, at = re.sub(r"(?m)^ *#.*", "", self.text), 0
        for key in keys:
            word = re.escape(key)
            as_key = re.compile(rf"""(?im)(?:^[ \t-]*|[\[{{,.][ \t]*)["']?({word})["']?[ \t]*[=:.\]]""")
            if found := as_key.search(text, max(at - 1, 0)) or re.compile(f"({word})").search(text, at):
                at = found.end(1)
        return f"{self.name}, line {text.count(chr(10), 0, at) + 1}"

    def table(self) -> Any:
        name = self.name.lower().removesuffix(".txt")  # which Notepad adds
        looks_like_toml = not name.endswith(SUFFIXES) and re.search(r"(?m)^ *\w+ *=", self.text)
        text = re.sub(r"(?m)^```\w*$", "", self.text)  # pasted from a web page
        try:
            return (_toml if name.endswith(".toml") or looks_like_toml else _yaml)(TopicFile(self.name, text))
        except RecursionError:
            raise Mistake(f"{self.name} is nested too deeply") from None


def _toml(source: TopicFile) -> Any:
    try:
        return tomllib.loads(source.text)
    except ValueError as error:
        problem, _, place = str(error).partition(" (at ")
        lines = source.text.rstrip().split("\n")
        number = min(int(found[0]) if (found := re.search(r"\d+", place)) else len(lines), len(lines))
        raise Mistake(f"{source.name}, line {number}: {_toml_advice(lines[number - 1][:300]) or problem}") from None


def _toml_advice(line: str) -> str | None:
    for pattern, advice in (
        (r"(^|[=\[,])\s*[“”‘’„]|\"[^\"]*”[\s,\]]*$", 'curly quotes; TOML needs straight ones (")'),
        (r'"[^"]*\\', "write a path with / or in 'single quotes', as \\ is an escape"),
        (r"^\s*[\w -]+:", "TOML has = after a key; for YAML, name the file .yaml"),
        (r"=\s*\d+,\d+\s*$", "write a number with a point, such as 1.5"),
        (r"^\s*([\w-]+ +[\w -]*\w|[^\"'=]*[^\x00-\x7f][^\"'=]*)\s*=", 'put a key with spaces or accents in "quotes"'),
        (r"=\s*\[?\s*[^\W\d]", 'put text in "quotes"'),
    ):
        if re.search(pattern, line):
            return advice
    return None


def _yaml(source: TopicFile) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):  # every value stays text, so that `language: no` is Norwegian
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            seen = set()
            for key, _ in node.value:
                if isinstance(key.value, str) and key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value if isinstance(key.value, str) else "")
            return super().construct_mapping(node, deep)

    try:
        return yaml.load(source.text.expandtabs(4), Loader)
    except yaml.MarkedYAMLError as error:
        if (tabbed := re.search(r"(?m)^ *\t", source.text)) and re.search(r"(?m)^ +\S", source.text):
            line = source.text.count("\n", 0, tabbed.start()) + 1
            raise Mistake(f"{source.name}, line {line}: indented with a tab, and other lines with spaces") from None
        unclosed = error.context_mark if re.search("flow|quoted|simple key", error.context or "") else None
        mark = unclosed or error.problem_mark
        advice = '; put text that holds a colon in "quotes"' if "mapping values" in str(error.problem) else ""
        raise Mistake(f"{source.name}, line {mark.line + 1 if mark else 1}: {error.problem}{advice}") from None
    except yaml.reader.ReaderError as error:
        line = source.text.expandtabs(4).count("\n", 0, error.position) + 1
        raise Mistake(f"{source.name}, line {line}: {error.reason}") from None
