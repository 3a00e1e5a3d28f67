import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sources import json_lines, pulls, read
from workbench import WorkbenchError
from workbench.records.pull_request import Entry
from workbench.sources import Problem, read_source
from workbench.sources.diffs import split_diff
from workbench.sources.entries import parse_entry, write_entries
from workbench.sources.options import attempt

PATCH = "@@ -1 +1 @@\n-x\n+y"
DIFF = f"diff --git a/a.py b/a.py\nindex 1..2 100644\n--- a/a.py\n+++ b/a.py\n{PATCH}\n"
PULL = {"repository": "acme/shop", "number": 1, "title": "Café", "files": [{"path": "a.py", "patch": PATCH}]}
SECOND = PULL | {"number": 2}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "prs.jsonl"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"\r\n{json.dumps(PULL, ensure_ascii=False)}\r\n\r\n{json.dumps(SECOND)}",
        json.dumps([PULL, SECOND]),
        json.dumps([PULL, SECOND], indent=2),
        json.dumps(PULL, indent=2) + json.dumps(SECOND, indent=2),
    ],
)
def test_json_is_read_however_it_is_laid_out(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    assert [(n, pull.change.title) for n, pull in pulls(path).items()] == [(1, "Café"), (2, "Café")]


def titled(title, number, encoding="utf-8"):
    return json.dumps(PULL | {"title": title, "number": number}, ensure_ascii=False).encode(encoding) + b"\n"


@pytest.mark.parametrize(
    "lines",
    [
        [titled("Café", 1), titled("Cut 🤖", 2).replace("🤖".encode(), "🤖".encode()[:2])],
        [titled("Plain", 1), titled("🤖 Cut 🎉", 2).replace("🎉".encode(), "🎉".encode()[:3])],
        [titled("Café", 1), titled("Café", 2, "cp1252"), titled("Zoë", 3, "cp1252")],
    ],
)
def test_a_line_that_is_not_utf8_is_named_and_does_not_garble_the_others(path, lines):
    path.write_bytes(b"".join(lines))
    with pytest.raises(WorkbenchError, match=r"line 2, column \d+: this is not UTF-8"):
        read(path)


@pytest.mark.parametrize(("start", "end"), [(b"", b""), (b"[", b"]")])
def test_damage_far_into_a_file_is_named_before_anything_is_read(path, start, end):
    path.write_bytes(start + titled("Café" + "." * 2**17, 1) * 150 + titled("Zoë", 2, "cp1252") + end)
    with pytest.raises(WorkbenchError, match=r"line 151, column \d+: this is not UTF-8"):
        next(read_source(str(path)))


@pytest.mark.parametrize("title", ["Der „Fuß“ ist größer", "Der „Fuß“", "Le «\xa0café\xa0»"])
def test_windows_1252_that_spells_some_utf8_by_chance_is_read(path, title):
    path.write_bytes(titled(title, 1, "cp1252") + titled("Viel Spaß…", 2, "cp1252"))
    assert pulls(path)[1].change.title == title


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"repository": "acme/sh', "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON (recursion limit", id="deep"),
        ("3", "expected an object"),
        (json.dumps({"repository": "acme/shop", "number": 3}), "title: this key is required"),
        (json.dumps(PULL | {"number": "three"}), 'number: "three" is neither'),
        (json.dumps(PULL | {"created_at": "01/02/2025"}), "the day and the month could be either way round"),
        (json.dumps(PULL | {"created_at": 45821}), "reads as the year 1970"),
        (json.dumps(PULL | {"related_test": []}), 'Did you mean "related_tests"?'),
        (json.dumps(PULL | {"diff": "see the attachment"}), "not a unified diff"),
        (json.dumps({"id": "x", "parts": [{"name": "n", "text": "t", "audiance": "raters"}]}), "parts[1]"),
        (json.dumps({"id": "x", "task": {"title": "t"}, "a": {"files": [{}]}, "b": {}}), "a, files[1].path"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_read(path, line, message):
    path.write_text(f"{json.dumps(PULL)}\n{line}\n{json.dumps(SECOND)}")
    entries, (problem,) = read(path)
    assert len(entries) == 2
    assert problem.startswith(f"{path}, line 2: ")
    assert message in problem


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no pull requests"),
        (b'[\n{"a": 1},\n{', "line 3: not valid JSON"),
    ],
)
def test_an_unusable_file_is_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(WorkbenchError, match=message):
        read(path)


def test_a_line_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr("workbench.sources.json_files.MAX_CHARACTERS", 50)
    with pytest.raises(WorkbenchError, match="over 50 characters"):
        read(json_lines(path, PULL))


def test_a_first_line_past_the_limit_is_refused_before_it_is_searched_for_damage(path, monkeypatch):
    monkeypatch.setattr("workbench.sources.json_files.MAX_CHARACTERS", 50)
    path.write_bytes(titled("Café", 1) + titled("Café", 2, "cp1252"))
    with pytest.raises(WorkbenchError, match="over 50 characters"):
        read(path)


def test_a_missing_file_is_not_taken_for_a_repository(github):
    with pytest.raises(WorkbenchError, match="no such file"):
        read("data/prs.jsonl", since=date(2025, 1, 1))
    assert github.requests == []


def test_values_are_read_as_pandas_and_people_write_them(path):
    loose = {
        "repository": "https://github.com/acme/shop",
        "number": 1.0,
        "body": float("nan"),
        "merged": "TRUE",
    }
    entries, _ = read(json_lines(path, PULL | loose | {"agent": "Human", "title": "cut \ud83d"}))
    entry = entries["acme/shop#1"]
    assert (entry.facts["merged"], entry.facts["agent"], entry.facts["author_kind"]) == (True, None, "human")
    assert Entry.model_validate_json(entry.model_dump_json()) == entry


def test_extra_keys_become_facts_but_never_name_a_person(path):
    kept = {"team": "web", "stars": 12, "num_reviewers": 2, "author_type": "staff", "draft": False}
    private = {
        "mergedBy": {"login": "dev-04"},
        "assignees": ["dev-05"],
        "user_id": 77,
        "contact": "dev-06@example.com",
        "branch": "dev-01/cart",
        "note": "ask @dev-08",
        "profile": "https://example.com/dev-09",
        "thread": "word " * 50,
    }
    pull = pulls(json_lines(path, PULL | kept | private | {"author": "dev-01"}))[1]
    assert pull.facts.extra == kept
    assert pull.facts.identities == ("dev-04", "dev-05")


def test_dates_are_whole_days_in_utc_and_an_undated_pull_request_is_reported(path):
    moments = ["2025-03-01T00:30:00+02:00", "2025-03-01T00:00:00Z", "2025-03-02 23:59:59", None]
    json_lines(path, *(PULL | {"number": n, "created_at": moment} for n, moment in enumerate(moments, 1)))
    entries, (problem,) = read(path, since=date(2025, 3, 1), until=date(2025, 3, 2))
    assert list(entries) == ["acme/shop#2", "acme/shop#3"]
    assert entries["acme/shop#3"].facts["created_at"] == "2025-03-02T23:59:59+00:00"
    assert "acme/shop#4: it has no created_at" in problem


GH_VIEW = {
    "id": "PR_kwDO",
    "url": "https://github.com/acme/shop/pull/7",
    "title": "Add a cart",
    "author": {"is_bot": True, "login": "app/copilot-swe-agent"},
    "state": "MERGED",
    "createdAt": "2025-03-01T10:00:00Z",
    "headRefName": "cart",
    "files": [{"path": "a.py", "additions": 1, "deletions": 1}],
    "commits": [
        {"messageBody": "", "authors": [{"login": "dev-03", "email": "three@example.com", "name": ""}]}
    ],
    "reviews": [{"author": {"login": "dev-02"}, "state": "COMMENTED"}],
    "closingIssuesReferences": [{"number": 3, "url": "https://github.com/acme/shop/issues/3"}],
    "statusCheckRollup": [
        {"__typename": "CheckRun", "name": "unit", "status": "IN_PROGRESS", "conclusion": ""},
        {"__typename": "StatusContext", "context": "ci", "state": "SUCCESS"},
    ],
}


def test_the_output_of_gh_pr_view(path):
    said = []
    pull = pulls(json_lines(path, GH_VIEW), notify=said.append)[7]
    assert (pull.id, pull.facts.agent, pull.facts.merged) == ("acme/shop#7", "Copilot", True)
    assert (pull.facts.reviewers, pull.facts.identities) == (("dev-02",), ("dev-03", "three@example.com"))
    assert [(check.name, check.conclusion) for check in pull.change.checks] == [
        ("unit", None),
        ("ci", "success"),
    ]
    assert "1 of 1 came with no diff" in said[0]
    assert pulls(json_lines(path, GH_VIEW | {"diff": DIFF}))[7].change.files[0].patch == PATCH


def test_a_saved_rest_reply(data):
    reply = json.loads((data / "github-rest" / "pull.json").read_text())
    facts = pulls(data / "github-rest" / "pull.json")[reply["number"]].facts
    assert (facts.github_id, facts.author, facts.merged) == (
        reply["id"],
        reply["user"]["login"],
        reply["merged"],
    )


def test_a_swe_bench_task(path):
    task = {
        "instance_id": "acme__shop-41",
        "repo": "acme/shop",
        "problem_statement": "Totals are wrong\r\nSteps to see it",
        "patch": DIFF,
        "test_patch": DIFF.replace("a.py", "test_a.py"),
        "hints_text": "Merged, thanks",
        "version": "2.1",
    }
    entries, _ = read(json_lines(path, task, task | {"instance_id": "made-up.x"}))
    (pull,) = entries["acme/shop#41"].pull_requests
    assert [(file.path, file.patch) for file in pull.change.files] == [("a.py", PATCH), ("test_a.py", PATCH)]
    assert (pull.change.issues[0].title, pull.change.issues[0].body) == (
        "Totals are wrong",
        "Steps to see it",
    )
    assert pull.facts.extra == {"version": "2.1", "instance_id": "acme__shop-41"}
    assert "made-up.x" in entries


def test_a_table_with_diffs_needs_no_server(tmp_path, github):
    (tmp_path / "prs.csv").write_text(f'Repository;Number;Title;Diff;Merged\nacme/shop;4;Hello;"{DIFF}";no\n')
    pull = pulls(tmp_path / "prs.csv")[4]
    assert (pull.change.files[0].patch, pull.facts.merged, github.requests) == (PATCH, False, [])


def test_a_table_with_a_row_that_was_cut_inside_an_emoji_is_refused(tmp_path):
    rows = f'repository,number,diff,title\nacme/shop,4,"{DIFF}",José\nacme/shop,5,"{DIFF}",Cut '
    (tmp_path / "prs.csv").write_bytes(rows.encode() + "🤖".encode()[:2] + b"\n")
    with pytest.raises(WorkbenchError, match="line 17, column 7: this is not UTF-8"):
        read(tmp_path / "prs.csv")


@pytest.mark.parametrize("character", ["🚀", "—"])
def test_a_cut_character_is_noticed_where_the_rest_is_ascii(path, character):
    line = b'{"repository": "acme/shop", "number": 4, "title": "Cut %s"}' % character.encode()[:2]
    path.write_bytes(line)
    with pytest.raises(WorkbenchError, match="line 1, column 56: this is not UTF-8"):
        read(path)


PAIR = {
    "id": "t1-1",
    "task": {"title": "Add a cart", "body": "With totals."},
    "a": {"diff": DIFF, "author": "alpha"},
    "b": PULL,
    "attempt": 1,
    "worker_family": "alpha",
}


def test_a_pair_has_a_task_and_two_candidates():
    entry = parse_entry(PAIR)
    assert [part.name for part in entry.parts] == ["task", "a", "b"]
    assert entry.parts[0].content == "## Add a cart\n\nWith totals."
    assert [pull.change.files[0].patch for pull in entry.pull_requests] == [PATCH, PATCH]
    assert (entry.facts["attempt"], entry.facts["worker_family"], entry.facts["lines_changed_b"]) == (
        1,
        "alpha",
        2,
    )


def test_written_entries_are_read_back_the_same(path):
    full = PULL | {"author": "acme", "agent": "Devin", "merged": False, "created_at": "2025-03-01T10:00:00Z"}
    parts = [
        {"name": "pull request", "pull_request": full},
        {"name": "bug", "text": "Off by one", "audience": "raters"},
    ]
    general = {"id": "g", "parts": parts, "pull_request": "acme/shop#1"}
    entries = {
        entry.id: entry for entry in map(parse_entry, [full | {"team": "web"}, PAIR, general, GH_VIEW])
    }

    write_entries(entries.values(), path)

    assert read(path) == (entries, [])
    assert (entries["g"].facts["pull_request"], entries["g"].parts[1].audience) == ("acme/shop#1", "raters")


def test_the_real_pull_requests_are_all_read(data):
    entries, problems = read(data / "pull-requests" / "with-diffs.jsonl")
    assert (len(entries), problems) == (68, [])


def test_a_plain_diff_is_split_at_its_file_headers():
    files = split_diff(
        f"--- a/a.py\t2025-01-01\n+++ b/a.py\t2025-01-02\n{PATCH}\n--- /dev/null\n+++ b/b.py\n{PATCH}\n"
    )
    assert [(f.path, f.status, f.patch) for f in files] == [
        ("a.py", "modified", PATCH),
        ("b.py", "added", PATCH),
    ]


_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)
_KEYS = st.sampled_from(
    sorted({*PULL, *PAIR, *GH_VIEW, "parts", "user", "head", "instance_id", "login", "diff"})
)
_VALUES = st.recursive(
    _SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=2)
)


@given(st.sampled_from([PULL, PAIR, GH_VIEW, {}]), st.dictionaries(_KEYS, _VALUES, max_size=3))
def test_any_object_is_an_entry_that_can_be_stored_or_a_problem(base, changes):
    found = attempt("here", parse_entry, base | changes)
    assert isinstance(found, Problem) or Entry.model_validate_json(found.model_dump_json()) == found


_DIFF_PIECES = [
    "diff --git ",
    "--- ",
    "+++ ",
    "rename to ",
    "@@ ",
    "\n",
    '"',
    "\\",
    "a/",
    "é",
    "/dev/null",
    "\\400",
]


@given(st.lists(st.sampled_from(_DIFF_PIECES)).map("".join))
def test_any_text_after_a_diff_leaves_its_first_file_whole(text):
    assert split_diff(f"{DIFF}diff --git {text}")[0].patch == PATCH
