"""The store's schema, and opening a database that has it."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text

from ehrqa.errors import InputError
from ehrqa.inputs.databases import connect
from ehrqa.storage import Access, make_folder, new_file

_SCHEMA = sql.MetaData()
about = Table("ehrqa_store", _SCHEMA, Column("version", Integer), Column("salt", Text))
reviewers = Table(
    "reviewers", _SCHEMA, Column("name", Text, primary_key=True), Column("token_hash", Text)
)
# It is kept narrow, as every open page reads it every few seconds.
queue = Table(
    "queue",
    _SCHEMA,
    Column("id", Text, primary_key=True),
    Column("case_id", Text, index=True),
    Column("message_hash", Text, index=True),
    Column("patient_hash", Text, index=True),
    *(Column(name, Double) for name in ("arrived", "held_at", "decided_at")),
    *(
        Column(name, Text)
        for name in ("route", "topic", "status", "holder", "outcome", "handed_in")
    ),
    *(Column(name, Boolean, default=False) for name in ("is_doubtful", "is_labelled")),
)
contents = Table(
    "contents",
    _SCHEMA,
    Column("id", Text, primary_key=True),
    *(Column(name, Text) for name in ("run_id", "chart_id", "case", "words", "text")),
    *(Column(name, JSON) for name in ("preview", "labels")),
)
charts = Table(
    "charts",
    _SCHEMA,
    Column("id", Text, primary_key=True),
    Column("patient_hash", Text, index=True),
    Column("notes", JSON),
)
runs = Table("runs", _SCHEMA, Column("id", Text, primary_key=True), Column("settings", JSON))
# Only added to, until a patient is forgotten.
log = Table(
    "log",
    _SCHEMA,
    Column("number", Integer, primary_key=True),
    Column("id", Text, index=True),
    Column("at", Double),
    *(Column(name, Text) for name in ("reviewer", "action")),
    Column("details", JSON),
)
exports = Table(
    "exports",
    _SCHEMA,
    Column("id", Text, primary_key=True),
    *(Column(name, Text) for name in ("draft", "state")),
)
forgotten = Table("forgotten", _SCHEMA, Column("patient_hash", Text, primary_key=True))

# The step at place N takes a store from version N to the next.
MIGRATIONS: list[Callable[[sql.Connection], object]] = [_SCHEMA.create_all]


def open_database(where: str, *, create: bool) -> tuple[sql.Engine, str]:
    """With its salt. A path names an SQLite file."""
    url = sql.make_url(where) if "://" in where else sql.URL.create("sqlite", database=where)
    if url.get_backend_name() == "sqlite" and not (file := Path(url.database or "")).is_file():
        if not create or file.is_dir():
            raise InputError(f"{file} is not a store; make one with `ehrqa reviewer STORE NAME`")
        make_folder(file.parent, Access.OWNER)
        with suppress(FileExistsError):
            new_file(file, Access.OWNER).close()
    engine = connect(url, pool_size=20)
    if engine.name == "sqlite":
        sql.event.listen(engine, "connect", lambda own, _: own.executescript(_PRAGMAS))
    try:
        with engine.begin() as database:
            return engine, _migrate(database, create=create)
    except sql.exc.DBAPIError:
        raise InputError(f"{engine.url} cannot be reached, or is not a store") from None


_PRAGMAS = "PRAGMA busy_timeout=30000; PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON;"


def _migrate(database: sql.Connection, *, create: bool) -> str:
    names = set(sql.inspect(database).get_table_names())
    if about.name not in names and (not create or names & _SCHEMA.tables.keys()):
        raise InputError(f"{database.engine.url} is not a store")
    about.create(database, checkfirst=True)
    version, salt = database.execute(about.select()).first() or (0, secrets.token_hex(16))
    if version > len(MIGRATIONS):
        raise InputError("this store was written by a newer ehrqa; upgrade to open it")
    if steps := MIGRATIONS[version:]:
        database.execute(about.delete())
        for step in steps:
            step(database)
        database.execute(about.insert().values(version=len(MIGRATIONS), salt=salt))
    return str(salt)
