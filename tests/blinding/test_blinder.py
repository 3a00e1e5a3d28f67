import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.blinded import BLINDER, added, entry, pull_request, view
from workbench.blinding.blinder import Blinder
from workbench.blinding.hits import MASK, occurs
from workbench.records.change import Check, Issue
from workbench.records.errors import WorkbenchError
from workbench.records.patches import added_and_removed
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry, Part
from workbench.screen import item_html

PIECES = [
    *(
        "\n",
        "\r\n",
        "\n\n",
        " ",
        "> ",
        "- ",
        "## ",
        "`",
        "```\n",
        "<!--",
        "-->",
        "[",
        "](",
        ")",
        ". ",
        "---",
        "\0",
    ),
    *(
        "dana-k7",
        "acme-corp/widgetron",
        "#4812",
        "@",
        "sam@poe.dev",
        "Fixes ",
        "[WIP]",
        "Do not merge",
        "word",
    ),
    *(
        "https://app.devin.ai/sessions/0a",
        "Requested by: ",
        "Generated with ",
        "Devin",
        "é",
        "İ",
        "😀",
        "x" * 400,
    ),
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def corrected(original, **changes):
    item = BLINDER.item(original)
    (panel,) = item.panels
    return item.but(panels=(panel.but(content=panel.content.but(**changes)),))


def extended(folder, tells):
    (folder / "tells.toml").write_text(tells)
    return Blinder(Blinding(tells="tells.toml"), folder)


def test_diff_only_hides_the_prose(tmp_path):
    blinder = Blinder(Blinding(view="diff-only"), tmp_path)
    blind = view(
        blinder, body="Why", issues=[Issue(title="Slow")], files=[added("x")], checks=[Check(name="ci")]
    )
    assert (blind.title, blind.body, blind.issues) == ("", "", ())
    assert (blind.files, blind.checks) == ((added("x"),), (Check(name="ci"),))


def test_each_panel_hides_the_identities_of_every_pull_request():
    parts = (
        Part(name="a", content=pull_request(body="Unlike lee-9's try.")),
        Part(name="b", content=pull_request(author="lee-9")),
        Part(name="task", content="Help dana-k7 and lee-9.", audience="raters"),
    )
    a, _, task = BLINDER.item(Entry(id="pair", parts=parts, facts={})).panels
    assert a.content.body == f"Unlike {MASK}'s try."
    assert (task.name, task.audience, task.content) == ("task", "raters", f"Help {MASK} and {MASK}.")


def test_entries_that_are_blinded_together_keep_their_own_panels_and_identities():
    parts = (
        Part(name="task", content="Help lee-9."),
        Part(name="a", content=pull_request(body="First, by lee-9.", author="lee-9")),
        Part(name="b", content=pull_request(body="Second.")),
    )
    entries = [
        entry(number=1, body="Before lee-9."),
        Entry(id="pair", parts=parts, facts={}),
        entry(number=2, body="After dana-k7."),
    ]
    before, pair, after = BLINDER.items(entries)
    task, a, b = (panel.content for panel in pair.panels)
    assert [item.id for item in (before, pair, after)] == [each.id for each in entries]
    assert [panel.content.body for panel in before.panels] == ["Before lee-9."]
    assert (task, a.body, b.body) == (f"Help {MASK}.", f"First, by {MASK}.", "Second.")
    assert [panel.content.body for panel in after.panels] == [f"After {MASK}."]


def test_half_an_emoji_does_not_stop_a_search_or_a_count_of_lines():
    assert occurs("Dana", "\ud83d dana")
    assert not occurs("\ud83d", "dana")
    assert added_and_removed("+\ud83d\n+b\n-c") == (2, 1)


@pytest.mark.parametrize(
    ("changes", "kind", "place"),
    [
        ({"body": "Ask dana-k7."}, "person", "description"),
        ({"body": "Done.\r\n\r\nGenerated with Claude Code\r\n"}, "agent's footer", "description"),
        ({"title": "[WIP] Retry"}, "note about merging", "title"),
        ({"files": (added("# acme-corp/widgetron"),)}, "repository", "diff of src/a.py"),
        ({"checks": (Check(name="CodeRabbit"),)}, "agent's check", "checks"),
        ({"related_tests": ("dana-k7/test_a.py",)}, "person", "related tests"),
        ({"issues": (Issue(title="Slow", body="By sam@poe.dev"),)}, "e-mail address", "linked issue 1"),
    ],
)
def test_a_tell_put_back_by_hand_is_certain(changes, kind, place):
    suspects = BLINDER.suspects(entry(), corrected(entry(), **changes))
    assert (kind, place) in {(suspect.kind, suspect.place) for suspect in suspects if suspect.certain}


def test_what_may_be_innocent_is_listed_but_not_certain():
    original = entry(body="Adds a Copilot provider.")
    (suspect,) = BLINDER.suspects(original, BLINDER.item(original))
    assert (suspect.passage, suspect.certain) == ("Adds a Copilot provider.", False)


def test_a_protocols_file_extends_the_shipped_tells(tmp_path):
    blinder = extended(tmp_path, "[names]\nagent = ['robo-?dev']\n[masks]\nticket = ['OPS\\d+']")
    blinder = pickle.loads(pickle.dumps(blinder))
    assert view(blinder, title="[WIP] [RoboDev] Mend ops12").title == f"Mend {MASK}"
    assert view(title="[RoboDev] Mend ops12").title == "[RoboDev] Mend ops12"


@pytest.mark.parametrize(
    ("tells", "message"),
    [
        (
            "[masks]\nticket = ['ok', '(OPS']",
            r"tells.toml, masks.ticket\[2\]: '\(OPS' is not a valid pattern",
        ),
        ("[masks]\nticket = ['x*']", "matches empty text"),
        ("[mask]\nticket = ['x']", 'Did you mean "masks"'),
    ],
)
def test_a_bad_tells_file_is_explained(tmp_path, tells, message):
    with pytest.raises(WorkbenchError, match=message):
        extended(tmp_path, tells)


@given(title=texts, body=texts, code=texts, budget=st.sampled_from([1_000, 120_000]))
def test_any_text_is_left_with_no_known_tell_and_can_be_shown(title, body, code, budget):
    blinder = Blinder(Blinding(budget=budget), None)
    original = entry(title=title, body=body, files=[added(code)], agent="Devin")
    item = blinder.item(original)
    assert [suspect for suspect in blinder.suspects(original, item) if suspect.certain] == []
    assert "app.devin.ai" not in item_html(item)
