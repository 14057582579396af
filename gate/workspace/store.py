"""Keeps file contents and folder listings in one SQLite file, under their digests.

A digest begins with git's id for the content, so what gate does not keep can be fetched from git.
"""

from __future__ import annotations

import os

from gate.errors import GateError, StateDamaged
from gate.workspace.system import wait_until_writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Collection, Sequence
    from typing import Any

VERSION = 1
FILE_NAME = "store.sqlite"
ID_LENGTH = 40
# A file's digest is its content's id, followed by one of these if it is not a plain file.
EXECUTABLE, LINK = "x", "l"
# With a path after it, this names the fact that holds a file's permission bits.
MODE = "mode of "

_LAYOUT = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS objects (id TEXT PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS stamps (folder BLOB PRIMARY KEY, data BLOB);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# gate 0.1.0 made stores without this table, and ignores it, so it needs no new version.
_FACTS = "CREATE TABLE IF NOT EXISTS facts (id TEXT, name BLOB, value TEXT, PRIMARY KEY (id, name))"


def id_of(data: bytes) -> str:
    import hashlib

    content = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    content.update(data)
    return content.hexdigest()


class Store:
    """The file is opened on first use, so a hook that finds no change never loads SQLite."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def _run(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        import sqlite3

        try:
            if self._connection is None:
                wait_until_writable(self.path)
                self._connection = sqlite3.connect(self.path, timeout=60)
                self._prepare(self._connection)
            return self._connection.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise GateError(f"cannot use {self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise StateDamaged(f"{self.path} is damaged") from error

    def _prepare(self, connection: sqlite3.Connection) -> None:
        # The rollback journal is enough for a killed process. After a power cut, the digests
        # show any damage.
        connection.execute("PRAGMA synchronous = OFF")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise GateError(f"{self.path} was written by a newer gate. Upgrade gate")
        if not version:
            connection.executescript(_LAYOUT)
        connection.execute(_FACTS)

    def is_blank(self) -> bool:
        return not os.path.exists(self.path) or not os.path.getsize(self.path)

    def commit(self) -> None:
        if self._connection and self._connection.in_transaction:
            self._run("COMMIT")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def put(self, data: bytes, known_id: str = "") -> str:
        content_id = known_id or id_of(data)
        self._run("INSERT OR IGNORE INTO objects VALUES (?, ?)", (content_id, data))
        return content_id

    def put_file(self, path: str, data: bytes, mode: int, known_id: str = "") -> str:
        """Store a file's content along with its mode, which a restore will need."""
        content_id = self.put(data, known_id)
        self.put_fact(content_id, MODE + path, str(mode & 0o777))
        return content_id

    def get(self, digest: str) -> bytes | None:
        content_id = digest[:ID_LENGTH]
        for (data,) in self._run("SELECT data FROM objects WHERE id = ?", (content_id,)):
            if not isinstance(data, bytes) or id_of(data) != content_id:
                raise StateDamaged(f"{self.path} is damaged")
            return data
        return None

    def fact(self, digest: str, name: str) -> str:
        """Return what was noted about one version of a file, such as its mode, or ""."""
        key = (digest[:ID_LENGTH], os.fsencode(name))
        rows = self._run("SELECT value FROM facts WHERE id = ? AND name = ?", key)
        return next((value for (value,) in rows), "")

    def put_fact(self, digest: str, name: str, value: str) -> None:
        row = (digest[:ID_LENGTH], os.fsencode(name), value)
        self._run("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", row)

    def stamps(self, folder: bytes) -> bytes | None:
        rows = self._run("SELECT data FROM stamps WHERE folder = ?", (folder,))
        return next((data for (data,) in rows), None)

    def put_stamps(self, folder: bytes, data: bytes) -> None:
        self._run("INSERT OR REPLACE INTO stamps VALUES (?, ?)", (folder, data))

    def ids(self) -> set[str]:
        return {content_id for (content_id,) in self._run("SELECT id FROM objects")}

    def files(self) -> list[tuple[str, str]]:
        """List the path and the id of each version that `put_file` has stored."""
        facts = [(os.fsdecode(name), id) for name, id in self._run("SELECT name, id FROM facts")]
        return [(name.removeprefix(MODE), id) for name, id in facts if name.startswith(MODE)]

    def keep_only(self, ids: Collection[str], folders: Collection[bytes] | None = None) -> None:
        tables = (("objects", "id", ids), ("facts", "id", ids), ("stamps", "folder", folders))
        for table, key, kept in tables:
            if kept is None:
                continue
            for (name,) in self._run(f"SELECT {key} FROM {table}"):
                if name not in kept:
                    self._run(f"DELETE FROM {table} WHERE {key} = ?", (name,))
        self.commit()
        # Until the file is rebuilt, what was deleted can still be read in its unused space.
        self._run("VACUUM")
