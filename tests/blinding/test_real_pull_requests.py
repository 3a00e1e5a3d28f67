"""Blinding on AIDev's pull requests, checked by plain searches that share nothing with the shipped tells."""

import re
from collections import Counter

import pytest

from tests.support.blinded import BLINDER
from workbench.blinding.blinder import Blinder
from workbench.blinding.hits import MASK
from workbench.blinding.layout import layout_of
from workbench.blinding.probe import Probe, measured_features
from workbench.records.protocol import Blinding
from workbench.sources import read_source

EXPLICIT = re.compile(
    r"app\.devin\.ai|devin run|chatgpt\.com/codex|claude\.ai/code|cursor\.com/(agents|background)"
    r"|alchemer|co-authored-by|requested by\W* [@:\n]|requested by\**:|generated with \[?claude|\[wip\]"
    r"|gh\.io/copilot|firewall rules blocked|thanks for assigning|copilot coding agent tips"
    r"|coderabbit\.ai|summary by \w|ellipsis_hidden"
    r"|checklist for human|\w@example\.com|user-attachments|^(fixes|closes) #\d+\.?$",
    re.IGNORECASE | re.MULTILINE,
)
# A description's first footer or bot's section, after which nothing is counted as the author's words.
TAIL = re.compile(
    r"^.*(devin run|chatgpt\.com|generated with|auto-generated|ellipsis_hidden|pr-codex|summary by"
    r"|pr type\*|pr agent|requested by|prompt i gave"
    r"|codeant|copilot coding agent|copilot smarter|\[!warning\]|cursor\.com|reviewable:)",
    re.IGNORECASE | re.MULTILINE,
)
# Hidden comments, and a prompt that the author gave an agent, are not meant to reach raters.
UNSEEN = re.compile(r"<!--.*?(-->|\Z)|^## Prompt\s*$.*?(?=^#|^```|\Z)", re.DOTALL | re.MULTILINE)
MARKUP = re.compile(r"https?://\S+|\[[xX]\]|</?(?:img|details|summary|strong|b|i|em|p|ul|li|h\d)\b[^>]*>")


@pytest.fixture(scope="module")
def blinded(data):
    whole = Blinder(Blinding(budget=2_000_000), None)
    sources = (data / "pull-requests" / name for name in ("descriptions.jsonl", "with-diffs.jsonl", "aidev"))
    return [(entry, whole.item(entry)) for source in sources for entry in read_source(str(source))]


def pairs(blinded):
    return ((entry.pull_requests[0], item.panels[0].content) for entry, item in blinded)


def words(text):
    return Counter(re.findall(r"[^\W\d_]+", MARKUP.sub(" ", text)))


def test_no_explicit_tell_is_left(blinded):
    assert len(blinded) > 1_400
    for original, view in pairs(blinded):
        prose = "\n".join([view.title, view.body, *(f"{issue.title}\n{issue.body}" for issue in view.issues)])
        assert not EXPLICIT.search(prose), original.id
        everything = view.model_dump_json().lower()
        repository = rf"{re.escape(original.facts.repository.lower())}(?![\w-])"
        assert not re.search(repository, prose.lower()), original.id
        assert not re.search(rf"//github\.com/{repository}", everything), original.id
        assert not re.search(rf"#{original.facts.number}\b", prose), original.id
        if (original.facts.author or "").startswith("user-"):
            assert original.facts.author not in everything, original.id


def test_the_freeze_would_refuse_none_of_them(blinded):
    certain = [suspect for pair in blinded for suspect in BLINDER.suspects(*pair) if suspect.certain]
    assert certain == []


def test_97_percent_of_the_authors_words_survive(blinded):
    written = kept = 0
    for original, view in pairs(blinded):
        own = words(UNSEEN.sub("", TAIL.split(original.change.body)[0]))
        written += own.total()
        kept += (own & words(view.body)).total()
    assert kept / written >= 0.97


def test_no_code_line_is_changed_but_for_identities(blinded):
    for original, view in pairs(blinded):
        facts = original.facts
        identity = re.compile(
            rf"{re.escape(facts.repository)}|\b{facts.number}\b|@[\w-]+|user-\w{{6}}|devin|claude|codex|cursor/",
            re.I,
        )
        for before, after in zip(original.change.files, view.files, strict=True):
            if before.patch == after.patch or before.path in {part.what for part in view.omitted}:
                continue
            for old, new in zip(before.patch.split("\n"), after.patch.split("\n"), strict=True):
                if old != new:
                    hidden = re.fullmatch("(.+)".join(map(re.escape, new.split(MASK))), old)
                    assert all(map(identity.search, hidden.groups())), (original.id, old)


def test_layout_no_longer_tells_codex_from_the_other_agents(blinded):
    agents = {own.id: (own, view) for own, view in pairs(blinded) if own.facts.agent}.values()
    repositories = [own.facts.repository for own, _ in agents]
    is_codex = [own.facts.agent == "OpenAI_Codex" for own, _ in agents]

    def auc(bodies):
        layouts = measured_features(list(map(layout_of, bodies)))
        return Probe(is_codex, repositories, 0).leak(layouts).auc.value

    assert auc(own.change.body for own, _ in agents) > 0.9
    assert auc(view.body for _, view in agents) <= 0.65
