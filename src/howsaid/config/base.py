"""What all sections of a study share."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from howsaid.errors import choices
from howsaid.spelling import column_name, tidy


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _distinct(values: list[str]) -> list[str]:
    if repeated := [value for value in values if values.count(value) > 1]:
        raise ValueError(f"{repeated[0]!r} is listed twice")
    return values


def _name(text: str) -> str:
    if not (text[:1].isalnum() and text.isascii() and all(c.isalnum() or c in "_-" for c in text)):
        raise ValueError(f"{text!r} cannot be a name: use letters, digits, - and _")
    return text


ONE_OR_MORE = BeforeValidator(_listed)
DISTINCT = AfterValidator(_distinct)

Item = TypeVar("Item")
Name = Annotated[str, AfterValidator(_name)]
Label = Annotated[str, AfterValidator(tidy)]
Column = Annotated[str, AfterValidator(column_name)]
Choices = Annotated[list[Item], ONE_OR_MORE, Field(min_length=1), DISTINCT]
Labels = Choices[Label]
Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        valid = list(cls.model_fields)
        if unknown := [str(key) for key in content if key not in valid]:
            raise ValueError(
                f"unknown key {', '.join(map(repr, unknown))}. {choices(unknown[0], valid)}"
            )
        return {
            key: value for key, value in content.items() if value not in (None, "", "null", "~")
        }

    def refuse(self, keys: set[str], reason: str) -> None:
        """Refuse keys that would have no effect here."""
        fields = type(self).model_fields
        default = {key: fields[key].get_default(call_default_factory=True) for key in keys}
        if given := sorted(key for key in keys if getattr(self, key) != default[key]):
            raise ValueError(f"{', '.join(given)} cannot be set {reason}")
