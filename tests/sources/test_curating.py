"""Curating a study's pool, with the local GitHub server to fill it from."""

import shutil

import pandas as pd
import pytest

import workbench
from tests.support.fake_github import PATCH
from tests.support.sources import json_lines
from tests.support.studies import answer, make_study, pull_request
from workbench import Study, WorkbenchError
from workbench.records.shipped import EXAMPLE

FILES = [{"path": "src/cart.py", "patch": PATCH}]


def row(number, **keys):
    usual = {"repository": "acme/shop", "number": number, "title": "Round", "author": "dev-01"}
    return usual | {"created_at": "2025-03-01"} | keys


@pytest.fixture
def study(tmp_path):
    Study.create(tmp_path / "study")
    shutil.copy(EXAMPLE / "study.toml", tmp_path / "study")
    return Study.open(tmp_path / "study")


@pytest.fixture
def lopsided(study, tmp_path):
    """As in AIDev, only the agents' pull requests have diffs."""
    agents = [row(number, agent="Devin", files=FILES) for number in range(1, 51)]
    people = [row(number, team="web") for number in range(51, 61)]
    study.add(json_lines(tmp_path / "prs.jsonl", *agents, *people))
    return study


def test_freeze_and_compare_refuse_until_the_gaps_are_filled(lopsided, github, cli):
    results = pd.DataFrame({"item": lopsided.pool.ids(), "question": "q", "label": ["yes", "no"] * 30})

    def compare():
        return workbench.compare(results, facts=lopsided.facts(), by="author_kind", cluster="item")

    for step in (lopsided.freeze, compare):
        with pytest.raises(
            WorkbenchError, match="for 10 of the 10 PRs with author_kind = human, and for 0 of"
        ):
            step()
    assert lopsided.lock is None

    for number in range(1, 61):
        github.add_pull(number, title="Edited since")
    assert "Filled gaps in 60." in cli("add", "--fill", "--study", lopsided.folder).out

    entry = lopsided.pool.entry("acme/shop#60")
    assert (entry.facts["lines_changed"], entry.facts["team"], entry.facts["base_commit"]) == (
        2,
        "web",
        "base",
    )
    assert entry.pull_requests[0].change.title == "Round"
    assert lopsided.pool.entry("acme/shop#1").facts["agent"] == "Devin"
    assert set(compare().rates["cohort"]) == {"agent", "human"}
    lopsided.freeze()


def test_filling_takes_the_fuller_of_two_incomplete_diffs_and_counts_only_gains(study, github, cli, tmp_path):
    paths = ("src/cart.py", "src/huge.py")
    files = [{"path": path, "additions": 1, "deletions": 1} for path in paths]
    study.add(json_lines(tmp_path / "prs.jsonl", row(1, files=files, created_at=None)))
    for number in (1, 2):
        github.add_pull(number, files=paths)
        del github.routes[f"repos/acme/shop/pulls/{number}/files"][1]["patch"]
    study.add("acme/shop#2")

    assert "Filled gaps in 1." in cli("add", "--fill", "--study", study.folder).out

    facts = study.pool.facts()["acme/shop#1"]
    assert (facts["diff_status"], facts["merged"]) == ("in part", True)
    assert facts["created_at"].startswith("2025-03-01")


def test_filling_brings_the_linked_issue_that_a_file_did_not_name(study, github, tmp_path):
    study.add(json_lines(tmp_path / "prs.jsonl", row(1, files=FILES)))
    github.add_pull(1, body="Fixes #7")
    github.routes["repos/acme/shop/issues/7"] = {"title": "Totals are a cent out", "body": ""}
    study.fill()
    assert study.pool.facts()["acme/shop#1"]["issues_status"] == "present"


def test_filling_brings_an_unknown_date_or_outcome_when_no_part_is_missing(study, github, tmp_path):
    whole = row(1, files=FILES, checks=[], related_tests=[], created_at=None)
    study.add(json_lines(tmp_path / "prs.jsonl", whole))
    github.add_pull(1)
    study.fill()
    facts = study.pool.facts()["acme/shop#1"]
    assert (facts["merged"], facts["created_at"][:10], facts["checks_status"]) == (True, "2025-03-01", "none")


def test_filling_takes_nothing_from_a_namesake_on_github(study, github, repo):
    repo.commit("Round totals\n\nSee merge request acme/shop!1", {"totals.py": "1\n"})
    study.add(repo.folder)
    github.add_pull(1)
    (problem,) = study.fill().problems
    assert "changes other files" in problem
    assert study.pool.facts()["acme/shop#1"]["checks_status"] == "not retrieved"


def test_partners_are_not_advised_alone_where_they_cannot_be_chosen(study, tmp_path):
    study.add(json_lines(tmp_path / "prs.jsonl", row(99), *(row(n, agent="Devin") for n in range(1, 21))))
    (warning,) = study.make_up().warnings
    assert warning.startswith("None of 20 agents' PRs")
    assert warning.endswith("study.fill(), then study.add_partners()")


def test_checks_that_only_some_have_can_be_dropped_for_all(study, tmp_path):
    rows = [
        row(n, files=FILES, merged=n < 10, **({"checks": [{"name": "ci"}]} if n < 10 else {}))
        for n in range(20)
    ]
    study.add(json_lines(tmp_path / "prs.jsonl", *rows))
    assert "with merged = false" in study.make_up().warnings[0]
    study.drop("checks")
    assert study.make_up().warnings == ()
    assert {item.panels[0].content.checks for item in study.items()} == {()}


@pytest.mark.parametrize(
    ("lack", "remedy"),
    [
        ({"not_retrieved": ["checks"]}, 'study.drop("checks")'),
        ({"additions": 900}, 'study.exclude("diff_status=in part", reason=TEXT)'),
    ],
)
def test_a_part_that_one_cohort_has_only_in_part_is_refused(study, tmp_path, lack, remedy):
    whole = {"files": FILES, "checks": [{"name": "ci"}]}
    rows = [row(n, agent="Devin", **whole) if n < 50 else row(n, **whole, **lack) for n in range(60)]
    study.add(json_lines(tmp_path / "prs.jsonl", *rows))
    results = pd.DataFrame({"item": study.pool.ids(), "question": "q", "label": ["yes", "no"] * 30})
    for step in (study.freeze, lambda: workbench.compare(results, facts=study.facts(), by="author_kind")):
        with pytest.raises(WorkbenchError, match="retrieved in full for 10 of the 10 PRs with") as refusal:
            step()
        assert str(refusal.value).endswith(remedy)


def test_two_repositories_are_compared_only_on_like_evidence(study, tmp_path):
    rows = [row(n, files=FILES) if n < 30 else row(n, repository="acme/other") for n in range(60)]
    study.add(json_lines(tmp_path / "prs.jsonl", *rows))
    results = pd.DataFrame({"item": study.pool.ids(), "question": "q", "label": ["yes", "no"] * 30})
    with pytest.raises(WorkbenchError, match="30 of the 30 PRs with repository = acme/other"):
        workbench.compare(results, facts=study.facts(), by="repository", cluster="item")


def test_a_few_gaps_that_go_with_nothing_are_let_be(study, tmp_path):
    rows = [row(n, merged=n % 2 == 0, **({} if n < 3 else {"files": FILES})) for n in range(20)]
    study.add(json_lines(tmp_path / "prs.jsonl", *rows))
    assert study.make_up().warnings == ()


def test_an_excluded_pull_request_stays_out_until_it_is_restored(lopsided, cli, tmp_path):
    here = ("--study", lopsided.folder)
    ran = cli("pool", "--exclude", "acme/shop#1", "diff_status=not retrieved", "--reason", "no diff", *here)
    assert "The pool holds 49." in ran.out
    assert "Excluded 11: no diff" in ran.out
    assert "11 stay excluded" in cli("add", tmp_path / "prs.jsonl", *here).out
    assert "--reason" in cli("pool", "--exclude", "acme/shop#2", *here).err
    assert cli("pool", "--restore", "no diff", "--json", *here).json["size"] == 60


def test_a_cap_answers_the_warning_about_one_repository_and_can_be_raised(study, tmp_path):
    rows = [row(n, repository="acme/big" if n < 20 else f"acme/r{n % 5}", files=FILES) for n in range(40)]
    study.add(json_lines(tmp_path / "prs.jsonl", *rows))
    assert "acme/big is 50% of the pool" in study.make_up().warnings[0]
    assert len(study.cap(4)) == 16
    assert study.make_up().warnings == ()
    assert study.cap(6) == study.cap(6)
    assert study.make_up().counts["repository"]["acme/big"] == 6


def test_a_higher_cap_does_not_bring_back_what_was_excluded_under_a_lower_one(lopsided):
    lopsided.cap(5)
    with pytest.raises(WorkbenchError, match="not in the pool"):
        lopsided.exclude("acme/shop#99", reason="typo")
    assert len(lopsided.pool) == 5
    assert len(lopsided.exclude("author_kind=human", reason="no diff")) == 10
    assert len(lopsided.pool) <= 5
    lopsided.cap(100)
    assert lopsided.make_up().counts["author_kind"] == {"agent": 50}


def test_undoing_an_exclusion_does_not_undo_the_cap(lopsided):
    over = lopsided.cap(5)
    kept = lopsided.pool.ids()
    lopsided.exclude("repository=acme/shop", reason="mistake")
    assert lopsided.restore("mistake") == lopsided.pool.ids() == kept
    assert lopsided.restore(over[0]) == over[:1]
    assert len(lopsided.restore("over the cap for one repository")) == 54
    lopsided.exclude("repository=acme/shop", reason="mistake")
    assert len(lopsided.restore("mistake")) == 60


def test_a_fuller_copy_replaces_the_first_and_an_emptier_one_does_not(lopsided, tmp_path):
    copies = json_lines(tmp_path / "copies.jsonl", row(60, files=FILES), row(1))
    assert lopsided.add(copies).replaced == 0
    added = lopsided.add(copies, replace=True)
    assert (added.replaced, len(added.problems)) == (1, 1)
    facts = lopsided.pool.facts()
    assert (facts["acme/shop#60"]["diff_status"], facts["acme/shop#60"]["team"]) == ("present", "web")
    assert facts["acme/shop#1"]["diff_status"] == "present"


def test_part_of_a_diff_does_not_replace_the_whole(lopsided, tmp_path):
    in_part = [*FILES, {"path": "large.py", "additions": 5_000}]
    added = lopsided.add(json_lines(tmp_path / "copy.jsonl", row(1, files=in_part)), replace=True)
    assert added.problems == ("acme/shop#1: this copy has only part of the diff, so the pool's own stays.",)
    assert lopsided.pool.facts()["acme/shop#1"]["diff_status"] == "present"


def test_an_incomplete_diff_replaces_another_only_if_no_patch_is_lost(study, tmp_path):
    def copy(*patched):
        files = [{"path": name, "patch": FILES[0]["patch"] if name in patched else None} for name in "abcd"]
        return json_lines(tmp_path / "copy.jsonl", row(1, files=files))

    study.add(copy("a", "b"))
    (problem,) = study.add(copy("b", "c", "d"), replace=True).problems
    assert problem == "acme/shop#1: this copy has no patch for a, so the pool's own stays."
    assert study.add(copy("a", "b", "c"), replace=True).replaced == 1


def test_a_copy_that_brings_the_diff_leaves_the_rest_of_the_evidence(study, tmp_path):
    evidence = {"body": "Half up.", "checks": [{"name": "ci"}], "issues": [{"title": "A cent out"}]}
    study.add(json_lines(tmp_path / "prs.jsonl", row(1, related_tests=[], **evidence)))

    study.add(json_lines(tmp_path / "copy.jsonl", row(1, files=FILES)), replace=True)

    entry = study.pool.entry("acme/shop#1")
    assert entry.pull_requests[0].change.body == "Half up."
    statuses = [entry.facts[f"{part}_status"] for part in ("diff", "checks", "issues", "related_tests")]
    assert statuses == ["present", "present", "present", "none"]

    study.add(json_lines(tmp_path / "copy.jsonl", row(1, files=FILES, checks=[])), replace=True)
    assert study.pool.facts()["acme/shop#1"]["checks_status"] == "none"


def test_a_poorer_copy_of_a_pair_is_refused(study, tmp_path):
    def pair(**more):
        sides = {"a": {"files": FILES}, "b": {"files": FILES, **more}}
        return json_lines(tmp_path / "pair.jsonl", {"id": "p1", "task": {"title": "Round"}, **sides})

    study.add(pair(checks=[{"name": "ci"}]))
    (problem,) = study.add(pair(), replace=True).problems
    assert problem == "p1: this copy has less under checks, so the pool's own stays."


def test_a_pull_request_that_comes_twice_is_counted_once_and_loses_nothing(study, tmp_path):
    twice = json_lines(tmp_path / "twice.jsonl", row(1, agent="Devin"), row(1, files=FILES))
    added = study.add(twice, replace=True)
    assert (added.new, added.known, added.replaced) == (1, 1, 0)
    facts = study.pool.facts()["acme/shop#1"]
    assert (facts["agent"], facts["diff_status"]) == ("Devin", "present")


def test_a_fuller_copy_does_not_erase_what_only_the_first_knew(study, github, tmp_path):
    first = [row(n, agent="Devin", merged=False, author="dev-07") for n in (1, 2, 3)]
    study.add(json_lines(tmp_path / "prs.jsonl", *first))
    github.add_pull(2)
    bare = row(1, files=FILES, author=None, created_at=None)
    copies = json_lines(tmp_path / "copies.jsonl", bare, row(3, files=FILES, agent="Human"))

    assert study.add(copies, "acme/shop#2", replace=True).replaced == 3

    kept = study.facts().set_index("item")[["agent", "author_kind", "merged"]].fillna("")
    assert kept.sort_index().to_numpy().tolist() == [
        ["Devin", "agent", "false"],
        ["Devin", "agent", "true"],
        ["", "human", "false"],
    ]
    assert study.pool.facts()["acme/shop#1"]["created_at"].startswith("2025-03-01")
    assert "dev-07" in study.pool.entry("acme/shop#2").pull_requests[0].facts.identities
    assert study.add(copies, replace=True).replaced == 0


def test_a_bot_s_work_stays_a_bot_s_in_a_copy_that_names_no_author(study, github, tmp_path):
    github.add_pull(1, user={"login": "dependabot[bot]"})
    study.add("acme/shop#1")
    study.add(json_lines(tmp_path / "copy.jsonl", row(1, files=FILES, author=None)), replace=True)
    assert study.pool.facts()["acme/shop#1"]["author_kind"] == "bot"


@pytest.mark.parametrize(
    "text",
    ["# spam\nacme/shop#1\nhttps://github.com/Acme/Shop/pull/2\n", "Repo;Number\nacme/shop;1\nacme/shop;2\n"],
)
def test_a_file_lists_the_pull_requests_to_exclude(lopsided, cli, tmp_path, text):
    (tmp_path / "spam.csv").write_text(text)
    lopsided.exclude("acme/shop#1", reason="earlier")
    cli("pool", "--exclude", tmp_path / "spam.csv", "--reason", "spam", "--study", lopsided.folder)
    assert lopsided.make_up().excluded == {"acme/shop#1": "earlier", "acme/shop#2": "spam"}


def test_the_preregistration_and_the_report_tell_what_was_left_out(cli, tmp_path):
    study = make_study(
        tmp_path / "study", lines=[pull_request(n, checks=[{"name": "ci"}]) for n in range(12)]
    )
    study.exclude("example/repo0#1000", reason="spam")
    study.drop("checks")
    study.freeze()
    assert "and not counted in it: 1." in (study.folder / "preregistration.md").read_text()
    for rater in ("r1", "r2"):
        answer(study, rater)
    study.seal(tmp_path / "v1")
    cli("report", tmp_path / "v1", "--out", tmp_path / "report.md")
    report = (tmp_path / "report.md").read_text()
    assert "| spam | 1 |" in report
    assert "| checks | 0 | 0 | 0 | 8 |" in report
    assert "or the researcher dropped them" in report


def test_a_frozen_pool_cannot_be_curated(study):
    study.add(EXAMPLE / "pull-requests.jsonl")
    study.freeze()
    for step in (lambda: study.exclude(study.pool.ids()[0], reason="odd"), lambda: study.cap(1), study.fill):
        with pytest.raises(WorkbenchError, match="frozen"):
            step()


def test_each_agents_pull_request_gets_the_nearest_persons_of_its_size(study, github, tmp_path):
    agents = [row(1, agent="Devin", files=FILES), row(2, agent="Devin", files=FILES, created_at="2025-09-01")]
    study.add(json_lines(tmp_path / "prs.jsonl", *agents))
    github.add_pull(10, user={"login": "dependabot[bot]"})
    github.add_pull(9, user={"login": "renovate-bot"})
    github.add_pull(11, head={"ref": "codex/cart", "sha": "head11"})
    github.add_pull(12, additions=900)
    github.add_pull(13, created_at="2025-03-20T00:00:00Z")
    github.add_pull(14, created_at="2025-03-25T00:00:00Z")

    added = study.add_partners()

    assert study.pool.ids() == ["acme/shop#1", "acme/shop#13", "acme/shop#2"]
    assert added.problems == ("acme/shop#2: no person's PR of size XS was found within 28 days.",)
    assert study.add_partners().new == 0


def test_a_partner_that_cannot_be_read_whole_is_passed_over(study, github, tmp_path):
    study.add(json_lines(tmp_path / "prs.jsonl", *(row(n, agent="Devin", files=FILES) for n in (1, 2))))
    for number in range(10, 14):
        github.add_pull(number, created_at=f"2025-03-{number}T00:00:00Z")
    for route in ("10", "11/files", "12/commits"):
        del github.routes[f"repos/acme/shop/pulls/{route}"]

    (problem,) = study.add_partners().problems

    assert study.pool.ids() == ["acme/shop#1", "acme/shop#13", "acme/shop#2"]
    assert "3 could not be read, such as acme/shop#10: not found" in problem
