"""What some tests need from the machine. Without it they are skipped, or fail if TESTS_SKIP_NOTHING is set."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("TESTS_SKIP_NOTHING") else pytest.skip)(f"{what} is not on this machine")
    return found


def shared(*parts):
    """A path in the folder of public test data beside the checkout."""
    path = SHARED.joinpath(*parts)
    require(path.exists(), f"../shared/{'/'.join(parts)}")
    return path


def program(name):
    return require(shutil.which(name), name)
