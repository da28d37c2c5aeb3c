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
        ("Savings 3.50%", "Savings 3.75%", False),
        ("USD | 109", "USD | 110", False),
        ("Open daily", "Closed daily", False),
    ],
)
def test_real_change_is_told_from_stamps(old, new, same):
    assert (text_digest("Rates", f"Our rates\n\n{old}") == text_digest("Rates", f"Our rates\n\n{new}")) is same
