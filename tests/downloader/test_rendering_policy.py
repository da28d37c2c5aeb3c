from focused.core.document import Document
from focused.downloader.browser.policy import next_streak, wants_rendering


def document(characters, is_shell=False):
    return Document("http://a.example/", "text/html", text="x" * characters, is_shell=is_shell)


SHELL, THIN, FULL = document(0, is_shell=True), document(300), document(3000)


def rendered(*pages):
    """Which of a host's pages, each given before and after its scripts, are rendered."""
    streak, verdicts = 0, []
    for before, after in pages:
        verdicts.append(wants_rendering(before, streak))
        streak = next_streak(streak, before, after if verdicts[-1] else None)
    return verdicts


def test_thin_pages_are_rendered_only_while_the_host_builds_its_pages_by_script():
    assert rendered((SHELL, FULL), (THIN, FULL)) == [True, False]
    assert rendered(*[(SHELL, FULL)] * 3, (THIN, FULL), (THIN, THIN), (THIN, FULL)) == [True] * 5 + [False]


def test_shells_that_stay_empty_are_tried_only_now_and_then():
    assert rendered(*[(SHELL, SHELL)] * 13) == [True] * 3 + ([False] * 4 + [True]) * 2


def test_one_filled_shell_ends_that():
    assert rendered(*[(SHELL, SHELL)] * 7, (SHELL, FULL), (SHELL, FULL))[-3:] == [False, True, True]
