"""The blind views of a study's entries, with the researcher's corrections."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from workbench.blinding.blinder import Blinder
from workbench.blinding.style import plain_style
from workbench.records.errors import WorkbenchError
from workbench.records.item import OTHER_SIDE, Item
from workbench.records.options import either
from workbench.records.pull_request import Entry
from workbench.records.rubric import Rubric
from workbench.study.items.cores import on_every_core
from workbench.study.state import StudyState
from workbench.study.store.sample import sampled_ids
from workbench.study.store.views import Correction

T = TypeVar("T")

_CHUNK = 64
_MOST_ITEMS_FOR_ONE_PROCESS = 400
_TEXT_FIELDS = {"title", "body", "patch", "path", "previous_path", "related_tests", "what", "content"}


def blinder(study: StudyState) -> Blinder:
    return Blinder(study.protocol.blinding, study.folder)


def pool_items(study: StudyState, ids: Sequence[str] | None = None) -> list[Item]:
    """Return these items, or else the whole pool, blinded. Sampled items are as the freeze locked them."""
    ids = study.pool.ids() if ids is None else ids
    items = {name: study.views.kept_item(name) for name in set(sampled_ids(study.store)) & set(ids)}
    unsampled = [name for name in ids if name not in items]
    items |= {item.id: item for item in blind_items(study, unsampled)}
    return [items[name] for name in ids]


def blind_items(study: StudyState, ids: Sequence[str]) -> Iterator[Item]:
    return over_blind_items(study, ids, lambda item: item)


def over_blind_items(study: StudyState, ids: Sequence[str], function: Callable[[Item], T]) -> Iterator[T]:
    """Apply a function to each entry's blind item, in order, and on every core when there are many."""
    blinding, corrections = blinder(study), study.views.corrections()

    def apply(chunk: list[bytes]) -> list[T]:
        # Each step is done for the whole chunk, which is a tenth quicker than an item at a time.
        entries = [Entry.model_validate_json(text) for text in chunk]
        items = [_corrected(item, corrections.get(item.id, ())) for item in blinding.items(entries)]
        return [function(item) for item in items]

    run = on_every_core if len(ids) > _MOST_ITEMS_FOR_ONE_PROCESS else map
    for results in run(apply, study.pool.as_json(ids, _CHUNK)):
        yield from results


def keep_views(study: StudyState, entries: Sequence[Entry]) -> None:
    """Store these entries' views as the ones to hand out. Refuse if any holds a known identity or tell."""
    _check_pairs(entries, study.rubric)
    blinding, corrections = blinder(study), study.views.corrections()
    items = [_corrected(item, corrections.get(item.id, ())) for item in blinding.items(entries)]
    leaks = [
        f'  {entry.id}, {suspect.place}: "{suspect.passage}"'
        for entry, item in zip(entries, items, strict=True)
        for suspect in blinding.suspects(entry, item)
        if suspect.certain
    ]
    if leaks:
        fix = either(
            python='study.correct(ITEM, [("TEXT", "")])', command='workbench correct ITEM --remove "TEXT"'
        )
        raise WorkbenchError(
            "\n".join(["a known identity or tell is still in these views:", *leaks[:20]])
            + f"\nRemove each with: {fix}"
        )
    study.views.keep(items)


def correct(study: StudyState, name: str, corrections: Sequence[Correction], *, reset: bool = False) -> Item:
    """Replace text in one entry's view, and return the view."""
    entry = study.pool.entry(name)
    with study.store.transaction():
        if study.lock and study.views.is_kept(entry.id):
            raise WorkbenchError(f"the view of {entry.id} was locked by the freeze, and cannot be corrected.")
        if reset:
            study.views.drop_corrections(entry.id)
        (item,) = blind_items(study, [entry.id])
        for old, new in corrections:
            before, item = item, _corrected(item, [(old, new)])
            if not old or item == before:
                raise WorkbenchError(
                    f'"{old}" is not in the blind view of {entry.id}. Copy the exact text from: '
                    f"workbench preview {entry.id}"
                )
            study.views.add_correction(entry.id, old, new)
    return item


def _check_pairs(entries: Sequence[Entry], rubric: Rubric) -> None:
    """Refuse pairs under a rubric that is not pairwise, and single pull requests under one that is."""
    for entry in entries:
        is_pair = OTHER_SIDE.keys() <= {part.name for part in entry.parts}
        if is_pair != (rubric.kind == "pairwise"):
            what = "a pair" if is_pair else "not a pair"
            raise WorkbenchError(
                f'{entry.id} is {what}, and the rubric has kind = "{rubric.kind}". '
                'Pairs, and only pairs, go with kind = "pairwise".'
            )


def _corrected(item: Item, corrections: Sequence[Correction]) -> Item:
    for old, new in corrections:
        fields = item.model_dump(mode="json")
        corrected = _replaced(fields, old, new)
        # Text that was copied with its Markdown must still be found in a description's plain style.
        if corrected == fields and (plain := plain_style(old)):
            corrected = _replaced(fields, plain, new)
        item = Item.model_validate(corrected)
    return item


def _replaced(value: Any, old: str, new: str, *, editable: bool = False) -> Any:
    """Replace `old` in the text fields of an item's JSON, leaving its ids and structure alone."""
    if isinstance(value, dict):
        # The name of a CI check is free text, unlike the name of a panel.
        is_ci_check = "conclusion" in value
        fields = _TEXT_FIELDS | {"name"} if is_ci_check else _TEXT_FIELDS
        return {key: _replaced(inner, old, new, editable=key in fields) for key, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(inner, old, new, editable=editable) for inner in value]
    return value.replace(old, new) if editable and isinstance(value, str) else value
