"""Which rows of an instrument's results are not answers, whatever label they hold."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.records.spelling import label_key
from workbench.tables.coded import Coded
from workbench.tables.column_names import heading_key
from workbench.tables.stack import Stack
from workbench.tables.table import Table

ABSTENTIONS = ("abstain", "abstained", "abstention")
_FAILURES = ("error", "api-error", "parse-error", "timeout", "timed-out", "crash", "crashed")

_A_CALL = "call|run|api|request|response|llm|judge|model|http|parse"
_OF_A_CALL = f"({_A_CALL})-"
_WITHIN_A_CALL = re.compile(rf"^(({_A_CALL}|meta|result|raw)\.)+")
"""The start of a nested key that is about the call. One such as `input.error` is about the item."""
_FAILED_IF_SET = re.compile(
    rf"({_OF_A_CALL})*((is|was|has|had|used)-)?"
    r"(err(ors?)?([-.](message|msg|type|code|reason))?|errored|exception|failed|failure|timed-out|fallback|defaulted"
    r"|exit-?(code|status)|return-?code)"
)
_FAILED_IF_FALSE = re.compile(
    rf"({_OF_A_CALL})*(is-)?(success|successful|succeeded|ok|valid-(json|{_A_CALL}))|({_OF_A_CALL})+(is-)?valid"
)
"""A bare `valid` may be an answer, such as whether a finding is a true bug."""
_FAILED_IF_TRUE = re.compile(rf"({_OF_A_CALL})*(is-)?(timeout|rate-limited)")
"""A number there is a setting."""
_FAILED_STATES = (*_FAILURES, "failed", "failure", "rate-limited", "exception", "fallback")
_OTHER_STATUS = re.compile(rf"({_OF_A_CALL})*(status-code|state|outcome)|({_OF_A_CALL})+(status|result)")
_HTTP_ERROR = re.compile(r"[45]\d\d")
_STOP_REASON = re.compile(rf"(.+\.|{_OF_A_CALL})?(finish|stop|done)-?reason")
_CUT_SHORT = ("length", "max-tokens", "content-filter", "refusal", "safety", "error")
_FALSE = ("false", "0", "0.0", "no", "none", "null", "nan", "n/a", "na", "-", "[]", "{}")


def failed_rows(stack: Stack) -> NDArray[np.bool_]:
    """Return the rows that have a status, and one that is not `ok`."""
    if "status" not in stack.columns:
        return np.zeros(len(stack), bool)
    return stack["status"].spread([label_key(status) != "ok" for status in stack["status"].values()], False)


def remove_failed_labels(stack: Stack) -> None:
    """Empty the label of each call that failed, since a harness may fall back on one."""
    _read_blank_statuses(stack)
    _read_failure_columns(stack)
    failed = failed_rows(stack) & stack["label"].filled
    if failed.any():
        stack["label"] = stack["label"].replaced(failed, Coded.constant(None, len(stack)))
        stack.notes.append(f"Labels that do not count, because their call failed: {failed.sum():,}.")


def marked_as_failed(table: Table) -> NDArray[np.bool_]:
    """Return the rows that are failed calls, in a table of any other kind of answer."""
    each_row = Coded.constant("an answer", len(table.rows))
    columns = {heading_key(name): table.column(name) for name in table.cells}
    stack = Stack.of([table], [columns | {"item": each_row, "label": each_row}], layout="")
    remove_failed_labels(stack)
    return failed_rows(stack)


def leave_out_retried_calls(stack: Stack, *, by: Sequence[str]) -> None:
    """Leave out each failed call that another row answers, as when retries are appended to a file."""
    failed = failed_rows(stack)
    if not failed.any():
        return
    calls = stack.key("item", *by)
    if retried := stack.keep(~(failed & np.isin(calls, calls[stack["label"].filled]))):
        stack.notes.append(f"Failed calls that were left out, because a retry answered them: {retried:,}.")


def without_failure_words(labels: Coded) -> Coded:
    """Empty the cells that say that there is no answer. Where there is a rubric, it says what a label is."""
    return labels.map(lambda label: None if label_key(label) in (*ABSTENTIONS, *_FAILURES) else label)


def _read_blank_statuses(stack: Stack) -> None:
    """A table that says `ok` of some calls says it of all that succeeded. Another may mark only failures."""
    if "status" in stack.columns:
        stated, sources = stack["status"].filled, stack.sources()
        says_ok = np.isin(sources, sources[stated & ~failed_rows(stack)])
        _give_status(stack, says_ok & ~stated & stack["label"].filled, "no status")


def _read_failure_columns(stack: Stack) -> None:
    """Give a status to the rows that another usual column, such as `error`, marks as failed."""
    for name, column in list(stack.columns.items()):
        if says_failed := _reading_of(heading_key(name)):
            failed = column.spread([says_failed(label_key(cell)) for cell in column.values()], False)
            _give_status(stack, failed & ~failed_rows(stack), f'failed by "{name}"')


def _give_status(stack: Stack, rows: NDArray[np.bool_], status: str) -> None:
    if rows.any():
        stated = stack.columns.get("status", Coded.constant(None, len(stack)))
        stack["status"] = stated.replaced(rows, Coded.constant(status, len(stack)))


def _reading_of(heading: str) -> Callable[[str], bool] | None:
    """Return how a cell under this heading says that its call failed, if the column is about that."""
    heading = _WITHIN_A_CALL.sub("call-", heading)
    if _FAILED_IF_SET.fullmatch(heading):
        return lambda cell: cell not in _FALSE
    if _FAILED_IF_FALSE.fullmatch(heading):
        return lambda cell: cell in _FALSE
    if _FAILED_IF_TRUE.fullmatch(heading):
        return lambda cell: cell == "true"
    if _OTHER_STATUS.fullmatch(heading):
        return lambda cell: cell in _FAILED_STATES or bool(_HTTP_ERROR.fullmatch(cell))
    if _STOP_REASON.fullmatch(heading):
        return lambda cell: cell.strip('["]') in _CUT_SHORT  # A reply's list of choices gives a list.
    return None
