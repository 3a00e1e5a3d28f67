"""Which kind of source a name means. Each reader is imported on use, since most need a slow library."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.records.errors import WorkbenchError
from workbench.records.json_text import HEAD_BYTES, is_json
from workbench.records.options import option
from workbench.sources.addresses import parse_address
from workbench.sources.options import Problem, SourceOptions

if TYPE_CHECKING:
    from workbench.records.pull_request import Entry, PullRequest

_FILE_NAME = re.compile(r"\.(jsonl?|ndjson|csv|tsv|txt|xlsx|parquet)$|^\.{1,2}/", re.IGNORECASE)


def read_source(source: str, options: SourceOptions | None = None) -> Iterator[Entry | Problem]:
    """Stream the pull requests of a source.

    Parameters
    ----------
    source
        A file, a git repository, an AIDev folder, or a pull request or repository on GitHub.
    options
        The dates or commits to read, and how to reach GitHub.

    Yields
    ------
    Entry or Problem
        An entry for each pull request, or a problem for one that could not be read.

    Raises
    ------
    WorkbenchError
        If the source as a whole is unusable, or holds no pull requests.

    Examples
    --------
    >>> from workbench.sources import Problem, read_source
    >>> found = list(read_source("reference_sets/example/pull-requests.jsonl"))
    >>> len(found), any(isinstance(each, Problem) for each in found)
    (60, False)
    """
    options = options or SourceOptions()
    found = without_diff = in_part = 0
    for each in _within_dates(_read(source, options), options):
        found += 1
        if not isinstance(each, Problem):
            statuses = {pull_request.columns()["diff_status"] for pull_request in _lacking_a_diff(each)}
            without_diff += "not retrieved" in statuses
            in_part += "in part" in statuses
        yield each
    if not found:
        when = " within those dates" if options.dated else ""
        raise WorkbenchError(f"{source}: it holds no pull requests{when}.")
    if without_diff:
        options.notify(f"{source}: {without_diff:,} of {found:,} came with no diff for raters to see.")
    if in_part:
        options.notify(f"{source}: {in_part:,} of {found:,} came without the diff of some files.")


def _lacking_a_diff(entry: Entry) -> list[PullRequest]:
    return [each for each in entry.pull_requests if "diff" in each.change.not_retrieved]


def _read(source: str, options: SourceOptions) -> Iterator[Entry | Problem]:
    path = Path(source).expanduser()
    if source and path.is_dir():
        return _read_folder(path, options)
    if path.is_file():
        return _read_file(path, options)
    address = None if _FILE_NAME.search(source) else parse_address(source)
    if address is None:
        raise WorkbenchError(
            f"{source}: there is no such file or folder, and it is not a pull request's URL or owner/repo#12."
        )
    if address.number is None and not options.dated:
        raise WorkbenchError(
            f"{source}: there is no such folder. For a repository on GitHub, give {_date_options()}."
        )
    from workbench.sources.github.reader import read_address

    return read_address(address, options)


def _read_folder(folder: Path, options: SourceOptions) -> Iterator[Entry | Problem]:
    from workbench.sources.aidev.layout import main_tables
    from workbench.sources.git.repository import is_repository

    # AIDev is itself published as a git repository, and any other repository may hold a prs.csv.
    tables = main_tables(folder)
    if tables and (tables[0].stem.lower() != "prs" or not is_repository(folder)):
        from workbench.sources.aidev.reader import read_aidev

        return read_aidev(tables, options)
    if is_repository(folder):
        from workbench.sources.git.reader import read_git

        return read_git(folder, options)
    raise WorkbenchError(
        f"{folder}: this folder is not the top of a git repository, and holds no AIDev table such as "
        f"pull_request.parquet. To read the files in it, name them: {folder / '*.jsonl'}."
    )


def _read_file(path: Path, options: SourceOptions) -> Iterator[Entry | Problem]:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if is_json(path, head):
        from workbench.sources.json_files import read_json

        return read_json(path)
    from workbench.sources.lists import read_list

    return read_list(path, options)


def _date_options() -> str:
    return f"{option('since')} or {option('until')}"


def _within_dates(entries: Iterator[Entry | Problem], options: SourceOptions) -> Iterator[Entry | Problem]:
    for each in entries:
        if isinstance(each, Problem) or not options.dated:
            yield each
        elif not (dates := [one.facts.created_at for one in each.pull_requests if one.facts.created_at]):
            yield Problem(each.id, f"it has no created_at to compare with {_date_options()}.")
        elif options.covers(dates[0]):
            yield each
