import math
import os
from itertools import count, islice

import pytest

from focused.core.reasons import Refused
from focused.documents import parallel
from focused.documents.isolation import isolated
from focused.documents.parallel import parallel_map


@pytest.fixture(autouse=True)
def workers_at_once(monkeypatch):
    monkeypatch.setattr(parallel, "_SERIAL_SECONDS", 0)


def test_results_keep_their_order_and_few_items_are_taken_ahead():
    numbers = count()
    assert list(islice(parallel_map(math.isqrt, numbers), 200)) == [math.isqrt(n) for n in range(200)]
    assert next(numbers) < 250


def test_an_error_reaches_the_caller():
    with pytest.raises(ValueError, match="nonnegative"):
        list(parallel_map(math.isqrt, [1, 4, 9, -1, 16]))


def read_or_refuse(number):
    try:
        return isolated(os._exit if number == 3 else abs, number, timeout=60)
    except Refused as refused:
        return refused.reason


def test_a_reader_that_crashes_costs_one_item():
    assert list(parallel_map(read_or_refuse, range(6))) == [0, 1, 2, "broken_file", 4, 5]
