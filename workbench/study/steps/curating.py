"""Changing which pull requests are in the pool, and what is known of them, before the freeze."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from workbench.records.change import Evidence
from workbench.records.errors import WorkbenchError, suggest
from workbench.records.options import option, option_name
from workbench.records.pull_request import Entry, PullRequest, fact_text
from workbench.records.spelling import item_id, label_key
from workbench.sources import Problem, SourceOptions
from workbench.study.state import StudyState
from workbench.study.steps.replacing import replacement
from workbench.study.store.pool import Added

OVER_THE_CAP = "over the cap for one repository"
_CAPPED = "capped"
"""The setting that lists what the cap left out, some of which may since have got another reason."""
_DROPPABLE = ("checks", "related_tests", "issues")


def exclude(study: StudyState, names: Sequence[str], reason: str) -> list[str]:
    """Exclude the pull requests that each name means: an id, a URL, a fact as `name=value`, or a list."""
    if not (reason := " ".join(reason.split())):
        raise WorkbenchError(f"say why with {option('reason')}, since the report counts each reason.")
    with study.store.transaction():
        _refuse_once_frozen(study)
        # Those over the cap can be named too, or else a higher cap would bring them back.
        capped = _lift_the_cap(study)
        ids = sorted({found for name in names for found in _named(study, name)})
        study.pool.exclude(ids, reason)
        study.pool.exclude(set(capped).difference(ids), OVER_THE_CAP)
    return ids


def restore(study: StudyState, names: Sequence[str]) -> list[str]:
    """Return to the pool the pull requests with these ids or URLs, or those excluded for these reasons."""
    with study.store.transaction():
        _refuse_once_frozen(study)
        reasons = study.pool.exclusions()
        ids = set()
        everything_named = set()
        for name in names:
            meant = {item_id(name).casefold(), name.casefold()}
            found = [item for item, reason in reasons.items() if meant & {item.casefold(), reason.casefold()}]
            if not found:
                raise WorkbenchError(
                    f'"{name}" is neither an excluded pull request nor a reason for excluding.'
                )
            ids.update(found)
            everything_named |= meant
        # The cap still holds for those that it left out, unless it is they or the cap that is named.
        capped = {
            item
            for item in json.loads(study.store.setting(_CAPPED) or "[]")
            if everything_named.isdisjoint({item.casefold(), OVER_THE_CAP})
        }
        study.store.set(_CAPPED, json.dumps(sorted(capped)))
        study.pool.restore(ids)
        study.pool.exclude(ids & capped, OVER_THE_CAP)
    return sorted(ids - capped)


def cap(study: StudyState, most: int) -> list[str]:
    """Keep at most so many from each repository, chosen by the seed. This replaces any earlier cap."""
    if most < 1:
        raise WorkbenchError(f"{option('cap')} must be at least 1.")
    with study.store.transaction():
        _refuse_once_frozen(study)
        _lift_the_cap(study)
        by_repository = defaultdict(list)
        for item, facts in study.pool.facts().items():
            by_repository[str(facts.get("repository") or item).casefold()].append(item)

        def lot(item: str) -> bytes:
            return sha256(f"{study.protocol.seed} {item}".encode()).digest()

        ids = sorted(item for items in by_repository.values() for item in sorted(items, key=lot)[most:])
        study.pool.exclude(ids, OVER_THE_CAP)
        study.store.set(_CAPPED, json.dumps(ids))
    return ids


def _lift_the_cap(study: StudyState) -> list[str]:
    """Return to the pool the pull requests that the cap left out, and give their ids."""
    capped = [item for item, reason in study.pool.exclusions().items() if reason == OVER_THE_CAP]
    study.pool.restore(capped)
    return capped


def drop(study: StudyState, part: Evidence) -> None:
    """Take one part out of every pull request, as if it could be retrieved for none."""
    if part not in _DROPPABLE:
        raise WorkbenchError(
            f'{option_name("drop")}: "{part}" cannot be dropped. {suggest(part, _DROPPABLE)}'
        )

    def without(own: PullRequest) -> PullRequest:
        unknown = tuple(dict.fromkeys([*own.change.not_retrieved, part]))
        return own.but(change=own.change.but(**{part: ()}, not_retrieved=unknown))

    with study.store.transaction():
        _rewrite(study, (entry.with_each(without) for entry in study.pool.entries()))


def replace(study: StudyState, entries: Iterable[Entry | Problem]) -> Added:
    """Add pull requests, putting each in the place of any copy that the pool has."""
    _refuse_once_frozen(study)
    return study.pool.add(entries, replacement)


def _rewrite(study: StudyState, edited: Iterable[Entry | Problem]) -> Added:
    """Store edited copies of the pool's own entries, just as they are."""
    _refuse_once_frozen(study)
    return study.pool.add(edited, lambda new, old: new)


def fill(study: StudyState, options: SourceOptions) -> Added:
    """Fetch from GitHub the parts that the pool's pull requests lack."""
    from workbench.sources.github.filling import filled

    return _rewrite(study, filled(study.pool.entries(), options))


def add_partners(study: StudyState, options: SourceOptions) -> Added:
    """Fetch from GitHub a person's pull request for each agent's that has no partner."""
    from workbench.sources.github.partners import partners_for

    return study.pool.add(partners_for(study.pool.facts(), study.pool.exclusions(), options))


def _named(study: StudyState, name: str) -> list[str]:
    fact, has_value, value = (word.strip() for word in name.partition("="))
    if not has_value or not fact.isidentifier():
        return _listed(study, Path(name)) if Path(name).is_file() else [study.pool.entry(name).id]
    facts = study.pool.facts()
    known = sorted({each for own in facts.values() for each in own})
    if fact not in known:
        raise WorkbenchError(f'no pull request has the fact "{fact}". {suggest(fact, known)}')
    values = {item: fact_text(own.get(fact)) or "unknown" for item, own in facts.items()}
    if found := [item for item, own in values.items() if label_key(own) == label_key(value)]:
        return found
    raise WorkbenchError(
        f'no pull request has {fact} = "{value}". {suggest(value, sorted(set(values.values())))}'
    )


def _listed(study: StudyState, path: Path) -> list[str]:
    """Return the pull requests that a file lists, apart from any that are excluded already."""
    from workbench.sources.lists import ids_in

    excluded = {item.casefold() for item in study.pool.exclusions()}
    return [study.pool.entry(item).id for item in ids_in(path) if item.casefold() not in excluded]


def _refuse_once_frozen(study: StudyState) -> None:
    if study.lock:
        raise WorkbenchError(
            "the study is frozen, and its sample stands for the pool as it was. "
            "A pull request can now be added, but not changed or left out."
        )
