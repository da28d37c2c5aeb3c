import pytest

from focused.storage.recrawl.schedule import LONGEST_INTERVAL, History, text_digest
from tests.benchmarks.freshness import caught

WEEK = 7 * 24 * 3600


def visits_in(weeks, changes):
    history, visits = History(0), 0
    for week in range(1, weeks + 1):
        if history.due_at <= week * WEEK:
            history.add(week * WEEK, changes)
            visits += 1
    assert history.due_at - history.visited_at <= LONGEST_INTERVAL
    return visits


def test_a_still_page_is_visited_ever_less_and_a_busy_one_every_time():
    assert visits_in(4, changes=False) == 4
    assert visits_in(52, changes=False) < 20
    assert visits_in(52, changes=True) == 52


def test_the_schedule_catches_more_changes_than_going_round():
    assert caught(True, 7, pages=400, budget=40) >= 1.5 * caught(False, 7, pages=400, budget=40)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Last updated 2026-03-01 10:15", "Last updated 2026-03-08 09:00", True),
        ("Monday, 2 March 2026", "Friday, 10 April 2026", True),
        ("1,204 views", "1,377 views", True),
        (
            "Page last modified on 3 May 2025 by Ann.",
            "Page last modified on 4 June 2025 by Ann.",
            True,
        ),
        ("Users online: 12", "Users online: 7", True),
        ("Posted by Ann 3 hours ago", "Posted by Ann 2 days ago", True),
        ("© 2025 The Bank", "© 2026 The Bank", True),
        ("Closing date | 3 May 2026", "Closing date | 10 May 2026", False),
        ("Deadline: 2026-03-01", "Deadline: 2026-04-01", False),
        ("The hearing is on 3 May 2026 at 10:00.", "The hearing is on 3 May 2026 at 14:00.", False),
        ("Coral Park had 1,200 visitors.", "Coral Park had 1,900 visitors.", False),
        ("Seats left: 12", "Seats left: 3", False),
        ("Savings 3.50%", "Savings 3.75%", False),
        ("USD | 109", "USD | 110", False),
        ("Open daily", "Closed daily", False),
    ],
)
def test_real_change_is_told_from_stamps(old, new, same):
    assert (text_digest("Rates", f"Our rates\n\n{old}") == text_digest("Rates", f"Our rates\n\n{new}")) is same
