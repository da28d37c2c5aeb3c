import sqlite3
import stat

import pytest

from focused.core.errors import Mistake
from focused.search import log
from focused.search.accounts import Accounts
from focused.search.engine import SearchEngine
from focused.search.library import SearchRequest
from focused.search.log import LoggedQuery, QueryLog
from focused.search.professions import profession_of
from focused.search.query import Query
from focused.search.results import ResultPage
from focused.search.users import USER_DATABASE, UserDatabase
from tests.support.folders import CLASSES, append_pages, record
from tests.support.pages import settings_for


@pytest.fixture
def user_db(tmp_path):
    user_db = UserDatabase(tmp_path)
    yield user_db
    user_db.close()


def note(query_log, *texts):
    for text in texts:
        query_log.record(
            text, "", LoggedQuery(text, False, "", False, 1, [("Top", "http://a.example/")], 0), ResultPage([], 1)
        )


def test_a_repeat_comes_from_the_log_until_the_crawl_changes(tmp_path, user_db):
    engine, own, folder = (
        SearchEngine(settings_for(tmp_path)),
        QueryLog(user_db, "ada"),
        append_pages(tmp_path / "c", CLASSES),
    )

    def ask(text="class", profession=None, **options):
        return engine.from_crawls(SearchRequest(Query.parse(text), profession), [folder], own, **options)

    first, again = ask(), ask(" Class ")
    assert (first.logged_at, bool(again.logged_at)) == (None, True)
    assert [hit.url for hit in again.answer.hits] == [hit.url for hit in first.answer.hits]
    assert not ask(refresh=True).logged_at
    assert not ask(profession=profession_of("teacher")).logged_at
    append_pages(folder, [record("http://a.example/new", "Class")])
    assert (ask().answer.total, ask().answer.total) == (6, 6)


def test_typing_narrows_the_suggestions(user_db):
    note(own := QueryLog(user_db, "ada"), "coral reefs", "Café reef", "100% cotton", "珊瑚礁")
    typed = ["", "ree", "cafe R", "oral", "%", "瑚", "1"]
    assert [len(own.suggestions(text)) for text in typed] == [4, 2, 1, 0, 4, 1, 1]
    assert [entry.text for entry in own.suggestions("reef")] == ["Café reef", "coral reefs"]
    own.recall("coral reefs", "")
    assert own.suggestions("reef")[0].text == "coral reefs"


def test_a_log_that_is_off_does_nothing(user_db):
    note(own := QueryLog(user_db, "ada"), "before")
    own.switch(False)
    note(own, "meanwhile")
    assert (own.suggestions(""), own.recall("before", "")) == ([], None)
    own.switch(True)
    assert [entry.text for entry in own.entries()] == ["before"]


def test_what_is_erased_is_in_no_file(tmp_path, user_db):
    note(own := QueryLog(user_db, "ada"), "embarrassing")
    note(other := QueryLog(user_db, "bob"), "harmless")
    assert (own.erase(other.entries()[0].id), own.erase()) == (0, 1)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"harmless" in stored
    assert b"embarrassing" not in stored


def test_the_longest_unused_queries_make_room(user_db, monkeypatch):
    monkeypatch.setattr(log, "MAX_QUERIES", 2)
    note(own := QueryLog(user_db, "ada"), "one", "two", "three")
    assert [entry.text for entry in own.entries()] == ["three", "two"]


def test_passwords_and_tokens_are_stored_only_as_hashes(tmp_path, user_db):
    accounts = Accounts(user_db)
    token = accounts.begin_session(user := accounts.add("Zoë", "pässword one", "Teachers"))
    assert accounts.verify(" zoe\u0308", "pa\u0308ssword one") == accounts.user_of(token) == user
    assert (user.profession, accounts.verify("Zoë", "password one")) == ("teacher", None)
    stored = (tmp_path / USER_DATABASE).read_bytes()
    assert b"scrypt:" in stored
    assert b"ssword one" not in stored
    assert token.encode() not in stored
    assert stat.S_IMODE((tmp_path / USER_DATABASE).stat().st_mode) == 0o600


def test_a_newer_or_damaged_file_is_left_alone(tmp_path, user_db):
    sqlite3.connect(tmp_path / USER_DATABASE).execute("PRAGMA user_version = 9").connection.close()
    with pytest.raises(Mistake, match="format 9"):
        UserDatabase(tmp_path)
    (tmp_path / USER_DATABASE).write_bytes(b"no database" * 100)
    with pytest.raises(Mistake, match="cannot be opened"):
        UserDatabase(tmp_path)
