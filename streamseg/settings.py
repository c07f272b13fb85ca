"""The base of every part's settings model, and the value types that parts share."""

from typing import Annotated, Any, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)


def _not_a_url(name: str) -> str:
    if "://" in name:
        raise ValueError("expected a name, which is shown in events, and not a URL")
    return name


Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]

Point: TypeAlias = tuple[Share, Share]
"""x and y in fractions of the picture, from its top left corner."""

Polygon: TypeAlias = Annotated[tuple[Point, ...], Field(min_length=3, max_length=1000)]

Name: TypeAlias = Annotated[
    str, StringConstraints(min_length=1, max_length=100), AfterValidator(_not_a_url)
]


class Settings(BaseModel):
    """Immutable, and strict about names so that a misspelt key is never ignored."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,  # a value may be a password
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        """A YAML key with nothing under it, as is left when its lines are commented out."""
        if data is None:
            return {}
        if isinstance(data, dict):
            return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}
        return data
