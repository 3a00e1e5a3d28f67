"""People's names, out of everything that leaves the study."""

import re
from collections.abc import Callable, Iterable

from workbench.records.protocol import Protocol
from workbench.reference.manifest import Amendment
from workbench.study.lock import Change
from workbench.study.study import Study

_ROLES = ("raters", "adjudicators", "developers")
_PRIVATE = ("contact", "people.logins")


def public_protocol(study: Study) -> Protocol:
    people = study.protocol.people
    roles = {role: tuple(map(study.secret.pseudonym, getattr(people, role))) for role in _ROLES}
    return study.protocol.but(contact="", people=people.but(logins={}, **roles))


def public_amendments(study: Study) -> tuple[Amendment, ...]:
    hide = name_hider(study, ignore_case=True)

    def line(change: Change) -> str:
        private = next((setting for setting in _PRIVATE if change.setting.startswith(setting)), None)
        return f"{private}: changed" if private else hide(str(change))

    return tuple(
        Amendment(at=each.at, reason=hide(each.reason), changes=tuple(dict.fromkeys(map(line, each.changes))))
        for each in study.require_frozen().amendments
    )


def name_hider(study: Study, *, ignore_case: bool = False) -> Callable[[str], str]:
    """A function that puts pseudonyms for the names and logins of everyone who was ever in the study."""
    spellings = {name: name for name in _everyone(study)}
    spellings |= {login: name for name, login in study.protocol.people.logins.items()}
    names = sorted(spellings, key=len, reverse=True)
    groups = "|".join(f"({re.escape(name)})" for name in names)
    pattern = re.compile(rf"(?<![\w/])(?:{groups})(?![\w/(]|\.\w)", re.IGNORECASE if ignore_case else 0)
    return lambda text: pattern.sub(
        lambda m: study.secret.pseudonym(spellings[names[(m.lastindex or 1) - 1]]), text
    )


def _everyone(study: Study) -> Iterable[str]:
    yield from study.store.column("SELECT name FROM people")
    for role in _ROLES:
        yield from getattr(study.protocol.people, role)
    for amendment in study.require_frozen().amendments:
        for change in amendment.changes:
            if change.setting.removeprefix("people.") in _ROLES:
                yield from change.old
