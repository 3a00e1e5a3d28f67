"""What the pool keeps of its own copy of a pull request when another is to replace it."""

from typing import Any

from workbench.records.change import Change
from workbench.records.errors import WorkbenchError
from workbench.records.pull_request import Entry, PullRequest


def replacement(new: Entry, old: Entry) -> Entry:
    """Return the new copy, with whatever only the old one has. Refuse one that cannot be completed so."""
    if lack := _lack_of_diff(new, old):
        raise WorkbenchError(f"this copy has {lack}, so the pool's own stays.")
    if len(new.pull_requests) == len(old.pull_requests) == 1:
        return _completed(new, old)
    # The facts of an entry with several pull requests cannot be renewed from their parts.
    for own, earlier in zip(new.pull_requests, old.pull_requests, strict=False):
        if poorer := _fuller_in_old(own.change, earlier.change):
            raise WorkbenchError(f"this copy has less under {', '.join(poorer)}, so the pool's own stays.")
    return new


def _lack_of_diff(new: Entry, old: Entry) -> str | None:
    """Say what the new copy lacks of the old diff. A whole diff is trusted, even if it has fewer files."""
    old_paths, new_paths = _patched_paths(old), _patched_paths(new)
    if not old_paths:
        return None
    if not new_paths:
        return "no diff"
    if _has_every_diff(new):
        return None
    if _has_every_diff(old):
        return "only part of the diff"
    lost = old_paths - new_paths
    return f"no patch for {min(lost)}" if lost else None


def _has_every_diff(entry: Entry) -> bool:
    return not any("diff" in each.change.not_retrieved for each in entry.pull_requests)


def _patched_paths(entry: Entry) -> set[str]:
    return {file.path for each in entry.pull_requests for file in each.change.files if file.patch}


def _completed(new: Entry, old: Entry) -> Entry:
    (own,), (earlier,) = new.pull_requests, old.pull_requests
    known = earlier.facts
    facts = own.facts.but(author=own.facts.author or known.author).completed_by(known).with_people_of(known)
    # A copy that shows no agent's mark does not thereby say that a person wrote it.
    says_who = facts.agent or "author_kind" in facts.extra
    if not says_who and old.facts.get("author_kind") in ("agent", "bot"):
        kind = {"author_kind": old.facts["author_kind"]}
        facts = facts.but(agent=known.agent, extra=facts.extra | kind)
        new = new.but(facts=new.facts | kind)
    completed = PullRequest(change=_completed_change(own.change, earlier.change), facts=facts)
    return new.with_each(lambda _: completed)


def _completed_change(new: Change, old: Change) -> Change:
    kept = _fuller_in_old(new, old)
    still_missing = [part for part in new.not_retrieved if part not in kept]
    still_missing += [part for part in old.not_retrieved if part in kept]
    return new.but(**kept, not_retrieved=tuple(still_missing))


def _fuller_in_old(new: Change, old: Change) -> dict[str, Any]:
    """Return the fields, apart from the diff, of which the old copy knows more."""
    fuller: dict[str, Any] = {}
    for part in ("checks", "related_tests", "issues"):
        has_more = len(getattr(old, part)) > len(getattr(new, part))
        is_whole = part not in old.not_retrieved
        if part in new.not_retrieved and (has_more or (is_whole and not getattr(new, part))):
            fuller[part] = getattr(old, part)
    # A source that gives no description or no linked issue has seldom looked for one.
    for field in ("body", "issues"):
        if getattr(old, field) and not getattr(new, field):
            fuller[field] = getattr(old, field)
    return fuller
