"""Files that list pull requests: a text file of addresses, or a table."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.records.errors import WorkbenchError
from workbench.records.pull_request import Entry
from workbench.sources.addresses import pull_request_address
from workbench.sources.aidev.layout import MAIN_COLUMNS
from workbench.sources.aidev.reader import read_aidev
from workbench.sources.entries import parse_entry
from workbench.sources.github.reader import Listed, read_listed
from workbench.sources.options import Problem, SourceOptions, attempt
from workbench.sources.table_rows import read_source_table, table_rows
from workbench.tables import Table, read_text
from workbench.tables.formats import PARQUET, WORKBOOKS

_ADDRESS = "html_url|pr_url|url|pull_request|pr|link|item"
_REPOSITORY = "repository|repo|repo_url|full_name"
_NUMBER = "number|pr_number|pull_number|pr"
_WORD = re.compile(r"""[^\s,;|"'<>()\[\]]+(?: #\d+)?""")
# A table's first column may be headed "#".
_COMMENT = re.compile(r"#(?![,;\t])")


def read_list(path: Path, options: SourceOptions) -> Iterator[Entry | Problem]:
    if (lines := _text_list(path)) is not None:
        return read_listed(_from_lines(path, lines), options)
    table = _table(path)
    if all(map(table.find, MAIN_COLUMNS)):
        return read_aidev([path], options)
    if table.find("diff|patch"):
        return (attempt(where, parse_entry, row) for where, row in table_rows(table))
    return read_listed(_from_table(table), options)


def ids_in(path: Path) -> list[str]:
    """Return the ids of the pull requests that a list names, without fetching them."""
    lines = _text_list(path)
    ids = []
    for each in _from_table(_table(path)) if lines is None else _from_lines(path, lines):
        if isinstance(each, Problem):
            raise WorkbenchError(str(each))
        ids.append(str(each.address))
    if not ids:
        raise WorkbenchError(f"{path}: it names no pull requests.")
    return ids


def _table(path: Path) -> Table:
    return read_source_table(path, expected=[_ADDRESS, _REPOSITORY, _NUMBER])


def _text_list(path: Path) -> list[tuple[int, str]] | None:
    """Return a list's numbered lines, or None if the file is a table, whose first line names none."""
    if path.suffix.lower() in (*WORKBOOKS, *PARQUET):
        return None
    lines = _filled_lines(path)
    is_a_list = not lines or any(map(pull_request_address, _WORD.findall(lines[0][1])))
    return lines if is_a_list else None


def _filled_lines(path: Path) -> list[tuple[int, str]]:
    lines = ((number, line.strip()) for number, line in enumerate(read_text(path).splitlines(), 1))
    return [(number, line) for number, line in lines if _WORD.search(line) and not _COMMENT.match(line)]


def _from_lines(path: Path, lines: list[tuple[int, str]]) -> Iterator[Listed | Problem]:
    for number, line in lines:
        named = [word for word in _WORD.findall(line) if pull_request_address(word)]
        for text in named or [line]:
            yield _listed(f"{path}, line {number}", text, {})


def _from_table(table: Table) -> Iterator[Listed | Problem]:
    columns = _address_columns(table)
    for where, row in table_rows(table, known=["agent"]):
        first, *number = (row.pop(column, "") for column in columns)
        text = f"{first.rstrip('/')}#{number[0].lstrip('#').removesuffix('.0')}" if number else first
        yield _listed(where, text, row)


def _address_columns(table: Table) -> list[str]:
    """Return the column of addresses or else the two that hold the repository and the number."""
    if any(map(pull_request_address, table.cells)):
        raise WorkbenchError(f'{table.name}: the table has no header. Put "url" above the pull requests.')
    holding = [
        name for name, cells in table.frame.items() if any(map(pull_request_address, cells.dropna()[:50]))
    ]
    if (named := table.find(_ADDRESS)) and named in holding:
        return [named]
    if len(holding) == 1:
        return holding
    repository, number = table.find(_REPOSITORY), table.find(_NUMBER)
    if repository and number:
        return [repository, number]
    found = (
        f"several columns name pull requests ({', '.join(holding)})"
        if holding
        else "no column names pull requests"
    )
    raise WorkbenchError(
        f'{table.name}: {found}. Give their URLs in a column called "url", or give "repository" and "number".'
    )


def _listed(where: str, text: str, columns: dict[str, str]) -> Listed | Problem:
    if address := pull_request_address(text):
        return Listed(where, address, columns)
    return Problem(where, f'"{text[:80]}" does not name a pull request. Give its URL, or owner/repo#12.')
