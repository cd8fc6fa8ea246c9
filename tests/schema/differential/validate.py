"""Validates arguments with Pydantic.

Reads `{type name: [arguments, ...]}` from stdin. Writes `{type name: {schema, outputs}}`, where an output is
the `repr` of the model, or null if the arguments are invalid.
"""

import json
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AnyUrl, BaseModel, Field, ValidationError, create_model


class Card(BaseModel):
    kind: Literal["card"]
    last4: str = Field(pattern=r"^\d{4}$")


class Bank(BaseModel):
    kind: Literal["bank"]
    account: str
    note: str | None = None


TYPES = {
    "str": Annotated[str, Field(min_length=2, max_length=3)],
    "word pattern": Annotated[str, Field(pattern=r"^\w+$")],
    "POSIX pattern": Annotated[str, Field(pattern=r"^[[:alpha:]]+[[:digit:]]?$")],
    "int": Annotated[int, Field(ge=1, le=10)],
    "float": Annotated[float, Field(gt=0, le=10)],
    "bool": bool,
    "Decimal": Annotated[Decimal, Field(gt=0, le=1000)],
    "Literal": Literal["low", "high"],
    "datetime": datetime,
    "date": date,
    "time": time,
    "timedelta": timedelta,
    "AnyUrl": AnyUrl,
    "UUID": UUID,
    "IP address": IPv4Address | IPv6Address,
    "list": Annotated[list[str], Field(min_length=1, max_length=3)],
    "set": set[str],
    "tuple": tuple[str, str | None],
    "dict": dict[str, str],
    "discriminated union": Annotated[Card | Bank, Field(discriminator="kind")],
}


def format_output(model: type[BaseModel], arguments: object) -> str | None:
    try:
        return repr(model.model_validate_json(json.dumps(arguments)))
    except ValidationError:
        return None


results = {}
for name, inputs in json.load(sys.stdin.buffer).items():
    model = create_model("Arguments", value=(TYPES[name], ...))
    results[name] = {
        "schema": model.model_json_schema(),
        "outputs": [format_output(model, arguments) for arguments in inputs],
    }
json.dump(results, sys.stdout)
