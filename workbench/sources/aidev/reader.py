"""AIDev's tables, joined into pull requests."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from workbench.records.pull_request import Entry
from workbench.sources.aidev.layout import MAIN_COLUMNS, table_in
from workbench.sources.aidev.net_diff import net_files
from workbench.sources.aidev.rows import Row, key_text, rows_for
from workbench.sources.dates import parse_moment
from workbench.sources.github_shape import parse_github
from workbench.sources.options import Problem, SourceOptions, attempt
from workbench.sources.table_rows import read_source_table, table_rows

_MERGE = re.compile(r"Merge (branch|remote-tracking branch|pull request|commit|tag) |Merge \S+ into ")
_DETAIL_COLUMNS = ("sha", "filename", "status", "additions", "deletions", "patch")
_OWN_COLUMNS = (*MAIN_COLUMNS, "number", "user", "state", "created_at", "closed_at", "merged_at")


def read_aidev(main_tables: Iterable[Path], options: SourceOptions) -> Iterator[Entry | Problem]:
    """Read the pull requests of some main tables, each joined to the other tables in its folder."""
    for folder, tables in groupby(main_tables, lambda path: path.parent):
        pulls: dict[str, tuple[str, Row]] = {}
        for where, row in (found for table in tables for found in _main_rows(table)):
            if "id" not in row:
                yield Problem(where, "id: this is empty, so its commits cannot be found.")
            elif _may_be_covered(row, options):
                pulls[row["id"]] = where, row
        yield from _joined(folder, pulls)


def _main_rows(path: Path) -> Iterator[tuple[str, Row]]:
    table = read_source_table(path, expected=_OWN_COLUMNS)
    for name in ("id", "title", "html_url", "merged_at"):
        table.require(name, fix="Is this an AIDev table?")
    for where, row in table_rows(table, _OWN_COLUMNS):
        if "id" in row:
            row["id"] = key_text(row["id"])
        # R and spreadsheets write words such as NA for a date that is missing.
        yield where, row | {"merged": any(map(str.isdigit, row.get("merged_at", "")))}


def _may_be_covered(row: Row, options: SourceOptions) -> bool:
    """Tell whether a row may be within the dates. One with a bad date may, so that it is reported."""
    with suppress(KeyError, ValueError, OverflowError):
        return options.covers(parse_moment(row["created_at"]))
    return True


def _joined(folder: Path, pulls: dict[str, tuple[str, Row]]) -> Iterator[Entry | Problem]:
    commits = _by_pull(table_in(folder, "pr_commits"), pulls, "sha", "author", "committer", "message")
    reviews = _by_pull(table_in(folder, "pr_reviews"), pulls, "user", "state")
    issues = _issues(folder, pulls)
    has_issue_table = table_in(folder, "issue", "issues") is not None
    for key, patches in _patches(table_in(folder, "pr_commit_details"), pulls):
        where, row = pulls[key]
        # The other tables leave some pull requests out, as they do people's, and then say nothing of issues.
        is_covered = has_issue_table and (commits[key] or patches or issues[key])
        children = {
            "commits": commits[key],
            "reviews": reviews.get(key),
            "issues": issues[key] if is_covered else None,
        }
        yield attempt(where, _entry, row | children, patches)


def _entry(row: Row, patches: list[Row]) -> Entry:
    commits = row["commits"]
    merges = {each["sha"] for each in commits if each.get("sha") and _MERGE.match(each.get("message") or "")}
    order = {commit.get("sha"): position for position, commit in enumerate(commits)}
    # A merge commit brings in files that the pull request did not change.
    own = [patch for patch in patches if patch.get("filename") and patch.get("sha") not in merges]
    if not own:
        return Entry.of(parse_github(row))
    files, exact = net_files(sorted(own, key=lambda patch: order.get(patch.get("sha"), len(order))))
    return Entry.of(parse_github(row | {"files": files, "net_diff": exact}))


def _patches(path: Path | None, pulls: Collection[str]) -> Iterator[tuple[str, list[Row]]]:
    """Yield each pull request's patches as soon as all are read, so that few are held at a time."""
    expected = Counter(row["pr_id"] for row in rows_for(path, "pr_id", pulls, ()))
    waiting = defaultdict(list)
    for row in rows_for(path, "pr_id", pulls, _DETAIL_COLUMNS):
        key = row["pr_id"]
        waiting[key].append(row)
        if len(waiting[key]) == expected[key]:
            yield key, waiting.pop(key)
    yield from ((key, []) for key in pulls if key not in expected)


def _issues(folder: Path, pulls: Collection[str]) -> defaultdict[str, list[Row]]:
    """Read the linked issues. The older layout links by URL, and lists pull requests among its issues."""
    links = _by_pull(
        table_in(folder, "related_issue", "related_issues"), pulls, "issue_id", "issue_url", "source"
    )
    by_id = any("issue_id" in link for own in links.values() for link in own)
    link_column, key = ("issue_id", "id") if by_id else ("issue_url", "html_url")
    # A mention on the timeline may come after the outcome, and tell it.
    named = {
        pull: dict.fromkeys(
            key_text(link.get(link_column)) for link in own if link.get("source") != "timeline"
        )
        for pull, own in links.items()
    }
    wanted = {name for names in named.values() for name in names}
    rows = rows_for(table_in(folder, "issue", "issues"), key, wanted, ("title", "body"))
    issues = {row[key]: row for row in rows if row.get("title")}
    return defaultdict(
        list, {pull: [issues[name] for name in names if name in issues] for pull, names in named.items()}
    )


def _by_pull(path: Path | None, pulls: Collection[str], *columns: str) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows_for(path, "pr_id", pulls, columns):
        grouped[row["pr_id"]].append(row)
    return grouped
