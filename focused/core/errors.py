"""Errors that reach the user as a line of text, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class Mistake(Exception):
    """Bad input: an argument, a setting or a file. The message names the cause, and the exit status is 2."""


class Failure(Exception):
    """The input was fine, but the work could not be done. The message says why, and the exit status is 1."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message on an unknown name: the nearest right one, or else the choices when they are few."""
    choices = sorted(known)
    if nearest := get_close_matches(name, choices, n=1):
        return f"did you mean {nearest[0]!r}?"
    if len(choices) <= 20:
        return f"choose from {', '.join(choices)}"
    return f"the nearest is {get_close_matches(name, choices, n=1, cutoff=0)[0]!r}"


def describe(error: Exception) -> str:
    """An error of ours, of the system or of SQLite, as the end of a message."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
        return (
            "a database in the crawl's folder is damaged. Its pages.jsonl and WARC files are untouched, "
            "and a new crawl with -a replay=FOLDER reads the latter"
        )
    return str(error)
