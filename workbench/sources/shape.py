"""The base of the objects that sources read, which other programs wrote."""

import re
from functools import lru_cache
from typing import Any, Self

from pydantic import ConfigDict, model_validator

from workbench.records.base import Record

_IN_THOUSANDS = re.compile(r"\d{1,3}(?:[,.\s]\d{3})+")


class SourceObject(Record):
    """Null means absent, `Created at` means `created_at`, and other keys are kept in `others`."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError(f"expected an object, and found {repr(data)[:40]}.")
        # pandas writes a missing value as NaN, the one value that differs from itself.
        return {
            _field(cls, key): value for key, value in data.items() if value is not None and value == value
        }

    @classmethod
    def of(cls, data: object) -> Self:
        return cls.parse(data, where="")

    @property
    def others(self) -> dict[str, Any]:
        return self.model_extra or {}


def ungrouped(count: Any) -> Any:
    """Take the thousands separators out of a count that a spreadsheet wrote."""
    if isinstance(count, str) and _IN_THOUSANDS.fullmatch(count.strip()):
        return re.sub(r"\D", "", count)
    return count


@lru_cache(maxsize=1024)
def _field(shape: type[SourceObject], key: str) -> str:
    """Return the field that a key means, or else the key as it is."""
    plain = "_".join(key.lower().split())
    return plain if plain in shape.model_fields else key
