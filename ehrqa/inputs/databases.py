"""Notes in a SQL database or a Delta table. Only the patients who wrote are read."""

from typing import Any

import sqlalchemy as sql

from ehrqa.errors import InputError


def connect(url: sql.URL, **options: Any) -> sql.Engine:
    """No value of a statement is shown in an error, as it may be patient text."""
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    try:
        return sql.create_engine(url, hide_parameters=True, pool_pre_ping=True, **options)
    except (ImportError, sql.exc.NoSuchModuleError):
        raise InputError(f"install SQLAlchemy's driver for {url.drivername}") from None
