import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable, say
from focused.core.values import number

if TYPE_CHECKING:
    from focused.corpus.questions import Questions

QUESTIONS, MOST_QUESTIONS = 20, 10_000
VERDICTS = {"on_topic": True, "off_topic": False, "take_back": None}


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder] [--questions N | --audit N] [--json]"

    def short_desc(self) -> str:
        return "Answer a few questions that correct the whole corpus, or audit its quality"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--questions", metavar="N", help=f"ask about the N pages that teach the most (default: {QUESTIONS})")
        add("--audit", metavar="N", help="ask about N random pages, and state precision and recall")
        add("--json", action="store_true", help="write each question as a JSON line, and read y, n or s")
        add("--marks", metavar="SOURCE", help="take the verdicts of another crawl's folder, or of a list or CSV file")
        for name, meaning in zip(
            VERDICTS, ("mark as on topic", "mark as off topic", "remove the mark of"), strict=True
        ):
            add(f"--{name.replace('_', '-')}", metavar="URL", action="append", default=[], help=f"{meaning} one page")
        add("--model", metavar="NAME", help="a language model that answers in your place")
        add("--endpoint", metavar="URL", help="its OpenAI-compatible API (default: $OPENAI_BASE_URL)")
        add("--wanted", metavar="TEXT", help="tell the model in a sentence or two what is wanted (default: the topic)")
        add("--max-calls", metavar="N", help="the cap on requests to the model (default: twice the questions)")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.corpus.audit import Audit
        from focused.corpus.review import Review

        folder = self.folder(args)
        if opts.audit is not None and opts.questions is not None:
            raise Mistake("give --questions or --audit; first correct the corpus, and then audit it")
        if not opts.model and (opts.endpoint or opts.wanted or opts.max_calls):
            raise Mistake("--endpoint, --wanted and --max-calls are for a language model; name it with --model")
        verdicts = {url: verdict for name, verdict in VERDICTS.items() for url in getattr(opts, name)}
        given = opts.questions if opts.audit is None else opts.audit
        count = number("the number of questions", given, int, 0, MOST_QUESTIONS) if given is not None else QUESTIONS
        count = 0 if given is None and (verdicts or opts.marks) else count
        ask = self._asker(opts, count)
        tell = say if opts.json else print
        if verdicts:
            self._mark(folder, verdicts, tell)
        if opts.marks:
            self._carry(folder, opts.marks, tell)
        if verdicts and given is None and not opts.marks:
            return
        questions = Review(folder, self.config) if opts.audit is None else Audit(folder, self.config)
        try:
            ask(questions, count)
        finally:  # the answers so far count, however the asking ended
            self._conclude(questions, tell, always=not count)

    def _asker(self, opts: Namespace, count: int) -> Callable[["Questions", int], None]:
        if not opts.model:
            from focused.corpus.answering import ask_in_terminal, ask_program

            return ask_program if opts.json else ask_in_terminal
        from focused.corpus.llm import LanguageModel

        if not (endpoint := opts.endpoint or os.environ.get("OPENAI_BASE_URL")):
            raise Mistake("name the model's API with --endpoint, such as http://localhost:11434/v1")
        calls = number("--max-calls", opts.max_calls, int, 1) if opts.max_calls else 2 * count
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        return LanguageModel(endpoint, opts.model, opts.wanted or "", calls, key).answer

    def _mark(self, folder: Path, verdicts: dict[str, bool | None], tell: Callable[[str], None]) -> None:
        from focused.corpus.marking import judged_url, mark
        from focused.reports.page import write_report
        from focused.reports.revisions import change_lines

        change = mark(folder, {judged_url(folder, url): verdict for url, verdict in verdicts.items()})
        write_report(folder)
        tell("\n".join(map(printable, change_lines(change))))

    def _carry(self, folder: Path, source: str, tell: Callable[[str], None]) -> None:
        from focused.corpus.marking import carried_marks
        from focused.storage.marks import add_marks
        from focused.storage.reader import CrawlFolder

        with CrawlFolder(folder):
            add_marks(folder, marks := carried_marks(source))
        tell(printable(f"Took {len(marks):,} marks from {source}."))

    def _conclude(self, questions: "Questions", tell: Callable[[str], None], always: bool) -> None:
        from focused.corpus.audit import read_quality
        from focused.reports.page import write_report
        from focused.reports.revisions import change_lines
        from focused.reports.status import quality_lines

        if not (questions.answered or always):
            tell("No question was answered, so nothing has changed.")
            return
        lines, folder = list(change_lines(questions.apply())), questions.folder
        write_report(folder)
        if quality := read_quality(folder):
            lines += quality_lines(quality)
        else:
            lines.append(f"To measure its quality: scrapy review {quote(str(folder))} --audit 40")
        tell("\n".join(map(printable, lines)))
