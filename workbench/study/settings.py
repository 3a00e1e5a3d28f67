"""Nested settings under flat names, such as `criteria[1].at_least`."""

from collections.abc import Collection, Iterator
from typing import Any


def flatten(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from flatten(inner, _within(key, name))
    elif _is_list_of_tables(value):
        for number, inner in enumerate(value, start=1):
            yield from flatten(inner, f"{key}[{number}]")
    else:
        yield key, value


def filled(written: Any, earlier: Any, keys: Collection[str], key: str = "") -> Any:
    """`written`, with the value in `earlier` for each of `keys` that it leaves out."""
    if isinstance(written, dict) and isinstance(earlier, dict):
        merged = dict(written)
        for name, old in earlier.items():
            if name in written or isinstance(old, dict):
                merged[name] = filled(written.get(name, {}), old, keys, _within(key, name))
            elif _within(key, name) in keys:
                merged[name] = old
        return merged
    if _is_list_of_tables(written) and _is_list_of_tables(earlier):
        both = enumerate(zip(written, earlier, strict=False), start=1)
        return [filled(new, old, keys, f"{key}[{n}]") for n, (new, old) in both] + written[len(earlier) :]
    return written


def _within(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def _is_list_of_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
