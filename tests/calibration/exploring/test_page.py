from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

import workbench
from tests.support.instruments import item, view
from tests.support.simulated import simulated_reference, simulated_results
from tests.support.viewer import MARKUP, opened
from workbench.records.change import ChangedFile
from workbench.records.shipped import EXAMPLE

PLANTED, DOUBTED = "example/repo7#8", "example/repo3#4"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Two versions that are right but for three errors: one fixed, one planted, one shared with a rater."""
    reference = simulated_reference(60, development=0.5, accuracy=1, questions=("module_unit", "design"))
    ids = reference.facts["item"]
    reference.final.loc[reference.final["item"].isin([PLANTED, DOUBTED, ids[0]]), "label"] = "matched"
    labels = reference.labels
    labels.loc[labels["item"].isin([PLANTED, DOUBTED, ids[0]]), "label"] = "matched"
    dissent = (labels["item"] == DOUBTED) & (labels.rater == "r1") & (labels.question == "design")
    labels.loc[dissent, ["label", "evidence"]] = ["verify-only", MARKUP]
    views = {name: item(name, view("src/a.py", title=f"Change {name}")) for name in ids}
    needle = ChangedFile(path="src/a.py", patch="@@ -1 +1 @@\n-x\n+if a < 3: return needle")
    views[PLANTED] = item(PLANTED, view(needle, title=MARKUP))

    def version(name, errors):
        results = simulated_results(reference, accuracy=1, flips=0, instrument=name).assign(evidence="Fine.")
        for pr, question, label, reason in [*errors, (DOUBTED, "design", "verify-only", "Only tests.")]:
            rows = (results["item"] == pr) & (results.question == question)
            results.loc[rows, ["label", "evidence"]] = [label, reason]
        return results.assign(cost=len(name))

    old = version("<b>judge@1", [(ids[0], "design", "verify-only", "An old slip.")])
    new = version("<b>judge@2", [(PLANTED, "module_unit", "build-only", f"I overlooked the spec. {MARKUP}")])
    out = tmp_path_factory.mktemp("page") / "explore.html"
    workbench.explore(
        replace(reference, items=views, facts=reference.facts.assign(note=MARKUP)), old, new, out=out
    )
    return out


def test_a_planted_error_and_its_reason_are_found_through_the_filters(browser, path):
    with opened(browser, path) as page:
        page.get_by_role("link", name="Pull requests").click()
        page.locator("#filter-instrument").select_option("<b>judge@2")
        page.locator("#filter-question").select_option("module_unit")
        page.get_by_role("link", name="Wrong 1").click()
        for _ in ("as chosen", "from the address alone"):
            expect(page.locator("#count")).to_have_text("1 of 1 PR")
            expect(page.locator("#answers h2")).to_have_text(PLANTED)
            expect(page.locator("#answers .reason").first).to_have_text(f"I overlooked the spec. {MARKUP}")
            expect(page.locator("#view .pr-title")).to_have_text(MARKUP)
            page.reload()
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.get_by_role("button", name="Copy as --item").click()
        expect(page.locator("#copy")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == f"--item='{PLANTED}'"


def test_the_overview_leads_to_a_cells_prs_and_to_what_a_version_broke(browser, path):
    with opened(browser, path, "#tab=overview&instrument=<b>judge@2") as page:
        expect(page.locator("svg.chart")).to_have_count(2)
        page.get_by_title("The reference says matched, and <b>judge@2 said build-only").click()
        expect(page.locator("#answers h2")).to_have_text(PLANTED)
        page.go_back()
        page.locator("a[href*='show=fixed']").first.click()
        expect(page.locator("#answers")).to_contain_text("An old slip.")
        page.get_by_role("link", name="Broken 1").click()
        expect(page.locator("#answers h2")).to_have_text(PLANTED)


def test_keys_search_facts_and_a_doubted_reference(browser, path):
    with opened(browser, path, "#tab=list") as page:
        for key in "jjjk":
            page.keyboard.press(key)
        expect(page.locator("#count")).to_have_text("3 of 30 PRs")
        for phrase in ("A < 3: return needle", "overlooked"):
            page.keyboard.press("s")
            page.keyboard.type(phrase)
            expect(page.locator("#rows a")).to_have_count(1)
            expect(page.locator("#answers h2")).to_have_text(PLANTED)
            page.keyboard.press("Escape")
        page.get_by_role("link", name="Clear").click()
        page.get_by_role("link", name="Reference in doubt 1").click()
        expect(page.locator("#answers .callout")).to_contain_text(
            "Both instruments and one rater say verify-only"
        )
        expect(page.locator("#answers details[open]")).to_contain_text(MARKUP)
        page.locator("#filter-fact").select_option(label="repository = example/repo7")
        expect(page.locator("#count")).to_have_text("No PR fits")


def test_a_key_pressed_straight_after_a_link_acts_on_the_new_list(browser, path):
    with opened(browser, path, "#tab=list&show=wrong&question=module_unit") as page:
        expect(page.locator("#count")).to_have_text("1 of 1 PR")
        page.get_by_role("link", name="All 30").evaluate(
            """(link) => {
                link.click();
                document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true }));
            }"""
        )
        expect(page.locator("#count")).to_have_text("2 of 30 PRs")


def test_back_returns_to_where_a_search_began(browser, path):
    with opened(browser, path, "#tab=list") as page:
        for key in "jjjs":
            page.keyboard.press(key)
        page.keyboard.type("overlooked")
        expect(page.locator("#count")).to_have_text("1 of 1 PR")
        page.go_back()
        expect(page.locator("#count")).to_have_text("4 of 30 PRs")


def test_a_missed_bug_is_listed(browser, tmp_path):
    bugs = pd.DataFrame({"item": ["o/r#1", "o/r#2"], "bug": "b1", "description": ["A leak", "A race"]})
    reference = workbench.adopt(tmp_path / "v1", bugs=bugs).reference
    findings = pd.DataFrame({"item": ["o/r#1", "o/r#2"], "rank": 1, "text": ["It leaks", "A typo"]})
    matches = pd.DataFrame({"item": ["o/r#1"], "rank": 1, "bug": "b1"})
    whole = replace(reference, facts=reference.facts.assign(split="development"))
    workbench.explore(whole, findings, matches=matches, out=tmp_path / "page.html")

    with opened(browser, tmp_path / "page.html") as page:
        expect(page.locator(".headline")).to_contain_text("recall 0.500")
        expect(page.locator("td.prose")).to_have_text("A race")
        page.get_by_role("link", name="o/r#2").click()
        expect(page.locator("#answers .said").first).to_contain_text("A race✗ missed by")


def test_a_pair_that_flips_with_the_order_is_listed(browser, tmp_path):
    final = pd.DataFrame({"item": ["steady", "flips"], "question": "preference", "label": "a"})
    protocol = EXAMPLE.parent / "pairwise" / "study.toml"
    reference = workbench.adopt(tmp_path / "v1", final=final, protocol=protocol).reference
    results = pd.concat([final.assign(order="ab"), final.assign(order="ba", label=["a", "b"])])
    whole = replace(reference, facts=reference.facts.assign(split="development"))
    workbench.explore(whole, results, out=tmp_path / "page.html")

    with opened(browser, tmp_path / "page.html", "#tab=list") as page:
        page.get_by_role("link", name="Flips with the order 1").click()
        expect(page.locator("#answers h2")).to_have_text("flips")
