"""Users, their passwords (as scrypt hashes) and their sessions (as hashes of random tokens)."""

import secrets
import sqlite3
import time
import unicodedata
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

import regex
from werkzeug.security import check_password_hash, generate_password_hash

from focused.core.errors import Mistake
from focused.search.log import QueryLog
from focused.search.professions import profession_of
from focused.search.users import UserDatabase

SCRYPT = "scrypt:65536:8:2"  # 64 MiB for each check
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1024
LONGEST_NAME = 64
SESSION_SECONDS = 30 * 24 * 3600
_COLUMNS = "users.id, name, profession, owner"


class NameTaken(Mistake):
    pass


@dataclass(frozen=True)
class User:
    id: int
    name: str
    profession: str
    owner: bool

    @property
    def asker(self) -> str:
        """The name under which their query log is stored."""
        return f"user {self.id}"


class Accounts:
    def __init__(self, user_db: UserDatabase) -> None:
        self._users = user_db

    def add(self, name: str, password: str, profession: str = "", owner: bool = False) -> User:
        name, profession = unicodedata.normalize("NFC", " ".join(name.split())), _checked_profession(profession)
        if not regex.fullmatch(rf"\w[\w .@'’+-]{{0,{LONGEST_NAME - 1}}}", name):
            raise Mistake(f"a name needs 1 to {LONGEST_NAME} letters, digits, spaces or marks such as . @ -")
        row = (name_key(name), name, _hashed(password), profession, owner)
        try:
            with self._users.open(write=True) as db:
                number = db.execute("INSERT INTO users VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        except sqlite3.IntegrityError:
            raise NameTaken(f"the name {name} is taken") from None
        assert number
        return User(number, name, profession, owner)

    def appoint_owner(self, name: str, password: str) -> None:
        """Makes this user the only owner, with this password. An unknown name gets a new account."""
        if user := self.named(name):
            self.set_password(user, password)
        user = user or self.add(name, password)
        with self._users.open(write=True) as db:
            db.execute("UPDATE users SET owner = (id = ?)", (user.id,))

    def named(self, name: str) -> User | None:
        return next((user for user in self.users() if name_key(user.name) == name_key(name)), None)

    def users(self) -> list[User]:
        with self._users.open() as db:
            return [User(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM users ORDER BY owner DESC, key")]

    def verify(self, name: str, password: str) -> User | None:
        """An unknown name takes as long as a known one, so timing does not reveal which names exist."""
        with self._users.open() as db:
            row = db.execute(f"SELECT password, {_COLUMNS} FROM users WHERE key = ?", (name_key(name),)).fetchone()
        is_right = check_password_hash(row[0] if row else _nobodys_hash(), unicodedata.normalize("NFKC", password))
        return User(*row[1:]) if row and is_right else None

    def set_profession(self, user: User, profession: str) -> None:
        with self._users.open(write=True) as db:
            db.execute("UPDATE users SET profession = ? WHERE id = ?", (_checked_profession(profession), user.id))

    def set_password(self, user: User, password: str) -> None:
        """Also ends all the user's sessions."""
        hashed = _hashed(password)
        with self._users.open(write=True) as db:
            db.execute("UPDATE users SET password = ? WHERE id = ?", (hashed, user.id))
            db.execute("DELETE FROM sessions WHERE user = ?", (user.id,))

    def remove(self, user: User) -> None:
        with self._users.open(write=True) as db:
            db.execute("DELETE FROM users WHERE id = ?", (user.id,))
            db.execute("DELETE FROM sessions WHERE user = ?", (user.id,))
        QueryLog(self._users, user.asker).erase()

    def begin_session(self, user: User) -> str:
        token, now = secrets.token_urlsafe(), time.time()
        with self._users.open(write=True) as db:
            db.execute("DELETE FROM sessions WHERE expires < ?", (now,))
            db.execute("INSERT INTO sessions VALUES (?, ?, ?)", (digest(token), user.id, now + SESSION_SECONDS))
        return token

    def user_of(self, token: str) -> User | None:
        query = f"SELECT {_COLUMNS} FROM sessions JOIN users ON user = users.id WHERE digest = ? AND expires > ?"
        with self._users.open() as db:
            row = db.execute(query, (digest(token), time.time())).fetchone()
        return User(*row) if row else None

    def end_session(self, token: str) -> None:
        with self._users.open(write=True) as db:
            db.execute("DELETE FROM sessions WHERE digest = ?", (digest(token),))


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise Mistake(f"a password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters")
    return generate_password_hash(unicodedata.normalize("NFKC", password), SCRYPT)


@cache
def _nobodys_hash() -> str:
    return _hashed(secrets.token_urlsafe())


def _checked_profession(text: str) -> str:
    return profession_of(text).name if text.strip() else ""
