"""What can be established about a pull request without a model."""

import re
from functools import lru_cache
from typing import Literal

from workbench.records.base import Record
from workbench.records.change import BlindView, ChangedFile
from workbench.records.comments import changes_code
from workbench.records.patches import patch_lines
from workbench.records.paths import path_kind

TestLevel = Literal["unit", "integration", "system", "acceptance", "benchmark"]

# The first match decides, and a test that matches none is a unit test.
_LEVELS: dict[TestLevel, str] = {
    "unit": r"unit(tests?)?",
    "acceptance": r"acceptance|bdd|feature$|robot$",
    "system": r"e2e|end to end|cypress|playwright|selenium|smoke|cy|bats$|(system|ui) ?tests?|tests? system",
    "integration": r"integration|integ|functional|it \w+$",
    "benchmark": r"bench(marks?|es)?",
}
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_ASSET = re.compile(
    r"\.(svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|csv|tsv|log|out|po|s?css|less)$", re.IGNORECASE
)
# Rust, Zig and D keep unit tests in the file that they test.
_INLINE_TEST = re.compile(r'\s*(#\[(\w+::)?test\b|test ".*" \{|unittest\b)')
_SWITCHED_OFF = re.compile(
    r"\s*(@(pytest\.mark\.|unittest\.)?skip\b|@(Disabled|Ignore)\b|#\[ignore|(it|test|describe)\.skip\(|x(it|describe)\()"
)
_TEST_CASE = re.compile(r"\s*((async )?def test|func Test|@Test\b|#\[test|(it|test)\()")


class Signals(Record):
    production_logic: tuple[str, ...]
    """Source files in which code changes."""
    comment_only: tuple[str, ...]
    """Source and test files in which only comments, layout or the name change."""
    configuration: tuple[str, ...]
    documentation: tuple[str, ...]
    tests: dict[str, TestLevel]
    """Test files that gain or change code, and are not deleted or switched off."""
    existing_tests: dict[str, TestLevel]
    """Tests that are named for a changed file, and are not in the diff."""
    passed_checks: tuple[str, ...]
    other_checks: tuple[str, ...]
    linked_issues: tuple[str, ...]
    unseen: tuple[str, ...]
    """Source and test files whose patches are missing or cut short. They are taken to change code."""


# One call reads the signals for the prompt, for the evidence check and for the rule.
@lru_cache(maxsize=256)
def signals_of(view: BlindView) -> Signals:
    cut = {omission.what for omission in view.omitted}
    code = [file for file in view.files if _is_code(file)]
    unseen = {f.path for f in code if f.path in cut or (f.patch is None and f.status != "renamed")}
    changed = [f for f in code if f.path in unseen or changes_code(f.path, f.patch or "")]
    changed_paths, in_diff = {file.path for file in changed}, {file.path for file in view.files}
    tests = [file for file in changed if _adds_a_test(file, unseen=file.path in unseen)]
    return Signals(
        production_logic=tuple(file.path for file in changed if path_kind(file.path) == "source"),
        comment_only=tuple(file.path for file in code if file.path not in changed_paths),
        configuration=tuple(file.path for file in view.files if path_kind(file.path) == "config"),
        documentation=tuple(file.path for file in view.files if path_kind(file.path) == "docs"),
        tests={f.path: level_of(f.path) if path_kind(f.path) == "test" else "unit" for f in tests},
        existing_tests={path: level_of(path) for path in view.related_tests if path not in in_diff},
        passed_checks=tuple(check.name for check in view.checks if check.conclusion == "success"),
        other_checks=tuple(check.name for check in view.checks if check.conclusion != "success"),
        linked_issues=tuple(issue.title for issue in view.issues),
        unseen=tuple(sorted(unseen)),
    )


def level_of(path: str) -> TestLevel:
    words = _WORD_BREAK.sub(" ", path).lower()
    return next((level for level, names in _LEVELS.items() if re.search(rf"\b({names})\b", words)), "unit")


def _is_code(file: ChangedFile) -> bool:
    kind = path_kind(file.path)
    return not file.binary and (kind == "test" or (kind == "source" and not _ASSET.search(file.path)))


def _adds_a_test(file: ChangedFile, *, unseen: bool) -> bool:
    added = [line.text for line in patch_lines(file.patch or "") if line.kind == "added"]
    if path_kind(file.path) != "test":
        return any(map(_INLINE_TEST.match, added))
    switched_off, cases = (
        sum(bool(kind.match(line)) for line in added) for kind in (_SWITCHED_OFF, _TEST_CASE)
    )
    return file.status != "removed" and bool(added or unseen) and (not switched_off or cases > switched_off)
