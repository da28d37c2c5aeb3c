"""Puts the questions of a review or an audit to a person at a terminal, or to a program."""

import json
import shutil
import sys
import textwrap

import click

from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.corpus.questions import Question, Questions

ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "s": None, "skip": None}
KEYS = "[y]es  [n]o  [s]kip  [m]ore text  [u]ndo  [q]uit"


def ask_program(questions: Questions, count: int) -> None:
    """A skip counts among the questions, so that a program never gets more of them than it asked for."""
    for _ in range(count):
        if not (question := questions.question()):
            return
        print(json.dumps({"url": question.url, "title": question.title, "excerpt": question.excerpt}), flush=True)
        if (word := _next_word()) is None:
            return
        if word not in ANSWERS:
            raise Mistake(f"{printable(word, 40)!r} is no answer; write y, n or s")
        questions.answer(question.url, ANSWERS[word])


def ask_in_terminal(questions: Questions, count: int) -> None:
    if count:
        print(printable(f"Is each of these pages on the topic {questions.pages.topic.name!r}?"))
    while questions.answered < count and (question := questions.question()):
        _show(question, f"{questions.answered + 1}/{count}")
        while (key := _next_key()) not in (*ANSWERS, "u", "q"):
            print(_wrapped(question.text) if key == "m" else "  Press one of these keys.")
        if key == "q":
            break
        if key == "u":
            print(printable(f"  Took back {url}" if (url := questions.undo()) else "  There is nothing to undo."))
        else:
            questions.answer(question.url, ANSWERS[key])
    print()


def _show(question: Question, place: str) -> None:
    """The model's opinion is not shown, as it would sway the answer."""
    click.secho("\n" + printable(f"{place}  {question.title}", 200), bold=True)
    click.secho(printable(f"  {question.url}", 300), dim=True)
    print(_wrapped(question.excerpt))


def _wrapped(text: str) -> str:
    return textwrap.fill(
        printable(text), min(shutil.get_terminal_size().columns, 110), initial_indent="  ", subsequent_indent="  "
    )


def _next_key() -> str:
    """A single key from a terminal, or a line from anything else. Ctrl-C and the end of input quit."""
    print(f"  {KEYS} ", end="", flush=True)
    try:
        key = click.getchar().lower() if sys.stdin.isatty() else _next_word() or "q"
    except (EOFError, KeyboardInterrupt):
        key = "q"
    print(printable(key, 10))
    return key


def _next_word() -> str | None:
    words = (line.decode(errors="replace").strip("\ufeff\"' \t\r\n").lower() for line in sys.stdin.buffer)
    return next(filter(None, words), None)
