"""A number with its interval, or the reason that there is none."""

from dataclasses import dataclass
from math import nan
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Estimate:
    """A point estimate from `n` units, with a two-sided interval."""

    value: float
    low: float
    high: float
    n: int
    reason: str | None = None
    """Why the statistic is undefined. The three numbers are then NaN."""

    @classmethod
    def undefined_because(cls, reason: str, *, n: int = 0) -> Self:
        return cls(nan, nan, nan, n, reason)

    @property
    def undefined(self) -> bool:
        return self.reason is not None

    def to_dict(self) -> dict[str, Any]:
        if self.undefined:
            return {"value": None, "low": None, "high": None, "n": self.n, "reason": self.reason}
        return {"value": self.value, "low": self.low, "high": self.high, "n": self.n}
