"""Fits a view to its size budget, and records what that leaves out."""

from collections.abc import Callable, Sequence
from typing import get_args

from workbench.blinding.redactor import Form
from workbench.records.change import BlindView, Omission
from workbench.records.file_kinds import FileKind, file_kind

# Less of a diff than this is not worth reading, so fewer files are shown instead.
_SMALLEST_SHARE = 2_000
_LONGEST_TITLE = 300

Hide = Callable[[str, Form], str]


def size(view: BlindView) -> int:
    """Count the characters that a view shows."""
    return _listings(view) + sum(map(len, _long_texts(view)))


def fit(view: BlindView, budget: int, hide: Hide) -> BlindView:
    """Fit a view to the budget: drop generated files, and then cut the longest texts to one length.

    What is cut is hidden again, since a cut can leave a code block open, and its contents then read as prose.
    """
    if size(view) <= budget:
        return view
    view = _with_shorter_lists(view, budget // 2, hide)
    texts = _long_texts(view)
    prose = 1 + len(view.issues)
    kinds = ["prose"] * prose + [file_kind(file) for file in view.files]
    shares = _shares([len(text) for text in texts], kinds, budget - _listings(view))
    kept = [
        _cut(text, share, "prose" if index < prose else "code", hide)
        for index, (text, share) in enumerate(zip(texts, shares, strict=True))
    ]
    names = [
        "description",
        *(f"linked issue {n}" for n in range(1, prose)),
        *(file.path for file in view.files),
    ]
    omitted = [
        Omission(what=name, characters=len(text) - len(part))
        for name, text, part in zip(names, texts, kept, strict=True)
        if part != text
    ]
    return view.but(
        body=kept[0],
        issues=tuple(issue.but(body=body) for issue, body in zip(view.issues, kept[1:prose], strict=True)),
        files=tuple(
            file.but(patch=patch or None) for file, patch in zip(view.files, kept[prose:], strict=True)
        ),
        omitted=(*view.omitted, *omitted),
    )


def _shares(lengths: Sequence[int], kinds: Sequence[str], room: int) -> list[int]:
    """Share the room among kinds before files, or a hundred fixtures would crowd out the one source file."""
    members: dict[str, list[int]] = {}
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        members.setdefault(kinds[index], []).append(index)
    generated = members.pop("generated", [])
    totals = {kind: sum(lengths[index] for index in indices) for kind, indices in members.items()}
    most_for_a_kind = _equal_share(sorted(totals.values()), room)
    shares = [0] * len(lengths)
    for indices in members.values():
        left = most_for_a_kind
        cap = max(_equal_share([lengths[index] for index in indices], left), _SMALLEST_SHARE)
        for index in indices:
            shares[index] = min(lengths[index], cap, left)
            left -= shares[index]
    spare = room - sum(totals.values())
    for index in generated:
        spare -= lengths[index]
        shares[index] = lengths[index] if spare >= 0 else 0
    return shares


def _equal_share(ascending: Sequence[int], room: int) -> int:
    """Return the greatest length to which all can be capped and still fit."""
    for done, length in enumerate(ascending):
        if length > (share := room // (len(ascending) - done)):
            return share
        room -= length
    return ascending[-1]


def _cut(text: str, length: int, form: Form, hide: Hide) -> str:
    """Cut a text to `length`, at a line's end unless that would lose most of it."""
    while len(text) > length:
        line_end = text.rfind("\n", 0, length + 1)
        # Half of a hunk's header would be shown as a line of code.
        in_header = form == "code" and text.startswith("@@", line_end + 1)
        end = max(line_end, 0) if in_header or line_end > length // 2 else length
        shorter = hide(text[:end], form)
        # A mask can be longer than what it hides.
        if len(shorter) > length:
            length -= 1
        text = shorter
    return text


def _with_shorter_lists(view: BlindView, room: int, hide: Hide) -> BlindView:
    """Shorten the title and the lists. Thousands of files can exceed the budget by their names alone."""
    if _listings(view) <= room:
        return view
    title = _cut(view.title, min(_LONGEST_TITLE, room // 2), "title", hide)
    omitted = []
    if title != view.title:
        omitted.append(Omission(what="title", characters=len(view.title) - len(title)))
    shorter = BlindView(title=title, body=view.body, not_retrieved=view.not_retrieved)
    room -= len(title)
    by_rank = sorted(view.files, key=lambda file: get_args(FileKind).index(file_kind(file)))
    lists = {
        "issues": view.issues,
        "checks": view.checks,
        "related_tests": view.related_tests,
        "files": by_rank,
    }
    for field, entries in lists.items():
        alone = [BlindView(title="").but(**{field: (entry,)}) for entry in entries]
        allowed = room if field == "files" else room // 4
        count = 0
        while count < len(alone) and (needed := _listings(alone[count])) <= allowed:
            allowed -= needed
            room -= needed
            count += 1
        shorter = shorter.but(**{field: tuple(entries[:count])})
        if rest := alone[count:]:
            what = f"{len(rest):,} more {field.replace('_', ' ')}"
            omitted.append(Omission(what=what, characters=sum(map(size, rest))))
    return shorter.but(omitted=tuple(omitted))


def _long_texts(view: BlindView) -> list[str]:
    return [view.body, *(issue.body for issue in view.issues), *(file.patch or "" for file in view.files)]


def _listings(view: BlindView) -> int:
    return (
        len(view.title)
        + sum(len(file.path) + len(file.previous_path or "") for file in view.files)
        + sum(len(issue.title) for issue in view.issues)
        + sum(len(check.name) for check in view.checks)
        + sum(map(len, view.related_tests))
    )
