"""Which of a source's extra columns become hidden facts. Facts are exported, so they never name a person."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from workbench.records.pull_request import Fact

MAX_FACT_CHARACTERS = 100

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+")
_PERSON = re.compile(
    r"(^|_)(author|committer|reviewer|approver|assignee|user|username|login|e_?mail|creator|reporter|merger"
    r"|maintainer|contributor|developer|submitter|owner|person|handle"
    r"|(merged|closed|created|opened|approved|reviewed|requested|authored)_by)s?(_(id|name|\d+))?$"
)
_CATEGORY = re.compile(r"(agent|family|kind|model|repository|split|type)$", re.IGNORECASE)
_ITEM = re.compile(r"[\w./-]+#\w+")
_TOKEN = re.compile(r"[\w.\[\]-]+")
_ADDRESS = re.compile(r"\S@[\w-]+\.[A-Za-z]|(?<!\w)@\w|://|\n")


def hidden_facts(columns: Mapping[str, Any], people: Iterable[str | None] = ()) -> dict[str, Fact]:
    """The short, plain values. Long text, lists, addresses and anything that names a person are left out."""
    known = {person.casefold() for person in (*people, *people_in(columns)) if person}
    return {
        name: value.strip() if isinstance(value, str) else value
        for name, value in columns.items()
        if name.strip() not in ("", "item")
        and _is_plain(value)
        and not _names_people(name, value)
        and not _holds_login(name, value, known)
    }


def people_in(columns: Mapping[str, Any]) -> list[str]:
    """The logins, names and addresses in columns such as `merged_by` and `assignees`."""
    people = []
    for name, value in columns.items():
        if _names_people(name, value):
            for person in value if isinstance(value, list) else [value]:
                is_object = isinstance(person, dict)
                names = [person.get(key) for key in ("login", "name", "email")] if is_object else [person]
                people += [name for name in names if isinstance(name, str) and not name.isdecimal()]
    return people


def distinct(names: Iterable[str | None], *, besides: Iterable[str | None] = ()) -> tuple[str, ...]:
    return tuple(sorted({name.strip() for name in names if name} - {"", *besides}))


def _names_people(name: str, value: object) -> bool:
    words = _person_words(name)
    # A number under `num_reviewers` is a count, and one under `user_id` is a person.
    return bool(words) and (words.endswith("_id") or not isinstance(value, int | float))


@lru_cache(maxsize=1024)
def _person_words(name: str) -> str:
    found = _PERSON.search(_WORD_START.sub("_", name.strip()).lower())
    return found[0] if found else ""


def _is_plain(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return len(value) <= MAX_FACT_CHARACTERS and not _ADDRESS.search(value)


def _holds_login(name: str, value: object, people: set[str]) -> bool:
    """As a branch's name often does. A category may share a login's name and mean no person."""
    if not isinstance(value, str) or _CATEGORY.search(name) or _ITEM.fullmatch(value):
        return False
    return not people.isdisjoint([value.casefold(), *_TOKEN.findall(value.casefold())])
