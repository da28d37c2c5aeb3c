import shutil

import pytest

from tests.support.needs import ROOT

SOURCES = (
    "focused",
    "data",
    "models",
    "pyproject.toml",
    "setup.py",
    "scrapy.cfg",
    "scrapyd.conf",
    "README.md",
    "LICENSE",
)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, since builds leave files behind."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def shipped_files(checkout):
    """Every file that an installed package must hold, by its path there."""
    places = {"focused": "", "data": "focused/", "models": "focused/"}
    files = [(start, path) for name, start in places.items() for path in (checkout / name).rglob("*") if path.is_file()]
    return {start + path.relative_to(checkout).as_posix() for start, path in files if path.suffix != ".pyc"}
