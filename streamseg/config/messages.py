"""Saying what is wrong with settings, without ever repeating a value that may be a secret."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails


def explain(error: ValidationError, root: type[BaseModel]) -> str:
    """One line about one error. A misspelt key comes first: it may be why another is missing."""
    first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
    key = ".".join(str(part) for part in first["loc"] if part != "[key]")
    cause = _cause(first, root)
    return f"{key}: {cause}" if key else cause


def _cause(details: ErrorDetails, root: type[BaseModel]) -> str:
    *parents, name = details["loc"] or ("",)
    match details["type"]:
        case "extra_forbidden":
            return f"unknown key; {_suggest_key(str(name), _model_at(root, parents))}"
        case "literal_error":
            choices = re.findall(r"'([^']*)'", details["ctx"]["expected"])
            nearest = _nearest(str(details["input"]), choices, cutoff=0)
            return f"must be one of {', '.join(choices)}; did you mean {nearest}?"
        case "missing":
            return "is required"
        case "model_type" | "dict_type":
            model = _model_at(root, details["loc"])
            fields = model.model_fields if model else {}
            needed = [key for key, field in fields.items() if field.is_required()]
            return f"expected lines of `key: value`{''.join(f', with {key}' for key in needed)}"
        case "tuple_type":
            return "expected a list, such as [[0, 0], [0.5, 0], [0.5, 1]] for an area"
        case "less_than_equal" if isinstance(name, int):
            return "must be a fraction of the picture, from 0 to 1, not pixels"
    message = details["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return message[0].lower() + message[1:].replace("Tuple", "list")


def _suggest_key(name: str, model: type[BaseModel] | None) -> str:
    assert model is not None
    if close := _nearest(name, model.model_fields, cutoff=0.65):
        return f"did you mean {close}?"
    if deeper := next((path for path in _paths(model) if path.endswith(f".{name}")), None):
        return f"did you mean {deeper}?"
    nearest = _nearest(name, model.model_fields, cutoff=0)
    return f"the nearest is {nearest} (valid here: {', '.join(model.model_fields)})"


def _nearest(word: str, choices: Iterable[str], cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), 1, cutoff)), None)


def _model_at(root: type[BaseModel], location: Sequence[str | int]) -> type[BaseModel] | None:
    kind: Any = root
    for part in location:
        is_mapping = get_origin(kind) is dict
        kind = get_args(kind)[1] if is_mapping else kind.model_fields[part].annotation
    return _as_model(kind)


def _as_model(kind: Any) -> type[BaseModel] | None:
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


def _paths(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield name
        if inner := _as_model(field.annotation):
            yield from (f"{name}.{path}" for path in _paths(inner))
