"""A record's Arrow schema, so that its fields are listed once."""

from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import pyarrow as pa
from pydantic import BaseModel

_SCALARS = {bool: pa.bool_(), int: pa.int32(), float: pa.float64()}


def arrow_schema(record: type[BaseModel]) -> pa.Schema:
    return pa.schema({name: _type(f.annotation) for name, f in record.model_fields.items()})


def _type(annotation: Any) -> pa.DataType:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):  # Every Arrow field may be null.
        return _type(next(part for part in parts if part is not NoneType))
    if origin is list:
        return pa.list_(_type(parts[0]))
    if origin is Literal or issubclass(annotation, str):
        return pa.string()
    if issubclass(annotation, BaseModel):
        return pa.struct(arrow_schema(annotation))
    return _SCALARS[annotation]
