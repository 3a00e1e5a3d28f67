import pytest

from workbench import WorkbenchError
from workbench.records.protocol import Protocol
from workbench.records.rubric import Rubric

AGREEMENT = {"metric": "agreement", "at_least": 0.8}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"people": {"raters": "r1, r2"}}, r"people.raters: .*square brackets"),
        ({"criteria": AGREEMENT}, r"\[\[criteria\]\]"),
        ({"sample": 250}, r"under \[sample\]"),
        ({"criteria": [AGREEMENT | {"label": "yes"}]}, "agreement takes no `label`"),
        ({"criteria": [{"metric": "kappa", "at_most": 0.6}]}, "give it at_least"),
        ({"criteria": [{"metric": "cost", "at_least": 1, "cap": 2}]}, "give it at_most"),
    ],
)
def test_a_slip_in_the_protocol_is_named_with_its_fix(settings, message):
    with pytest.raises(WorkbenchError, match=message):
        Protocol.parse({"rubric": "v-model", "criteria": [AGREEMENT]} | settings, where="study.toml")


def pairwise(*labels, **more):
    question = {"id": "clearer", "prompt": "Which is clearer?", "labels": dict.fromkeys(labels, "")}
    return Rubric.parse({"kind": "pairwise", "questions": [question | more]}, where="rubric.toml")


def test_any_question_that_chooses_a_side_turns_with_the_screen():
    assert pairwise("a", "b", "tie", each_side=False).reordered({"clearer": "a"}, "ba") == {"clearer": "b"}


def test_a_grade_given_to_each_side_does_not_turn():
    assert pairwise("a", "b", "c", each_side=True).reordered({"clearer_a": "a"}, "ba") == {"clearer_b": "a"}


@pytest.mark.parametrize("labels", [("A", "B"), ("a-by-far", "a", "b", "b-by-far")])
def test_labels_that_name_a_side_in_another_way_are_refused(labels):
    with pytest.raises(WorkbenchError, match='exactly "a" and "b"'):
        pairwise(*labels)
