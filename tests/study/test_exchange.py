import json

import pytest

from tests.study.studies import frozen_study, sampled
from workbench.wire.results import encode

LABELS = {"tested": "yes", "risk": "low"}


@pytest.fixture
def study(tmp_path):
    return frozen_study(tmp_path)


@pytest.fixture
def labelled(cli, study):
    """Export a person's work, and answer it as Label Studio's JSON export would show."""

    def label(person, annotations=lambda: [{"result": encode(LABELS, "why"), "lead_time": 30.5}]):
        path = study.folder / cli("export", "--for", person, "--json", "--study", study.folder).json["tasks"]
        assert not any(item in path.read_text() for item in sampled(study))
        tasks = [task | {"annotations": annotations(), "drafts": []} for task in json.loads(path.read_text())]
        path.write_text(json.dumps(tasks))
        return path

    return label


def collect(cli, study, path, person):
    return cli("collect", "--from", path, "--rater", person, "--json", "--study", study.folder)


def test_answers_come_back_once_and_the_set_says_that_independence_was_not_enforced(cli, study, labelled):
    for person in ("r1", "r2"):
        path = labelled(person)
        assert [collect(cli, study, path, person).json["new"] for _ in range(2)] == [8, 0]
    reference = study.seal(study.folder / "v1")
    assert (reference.manifest.blinding, reference.manifest.independence) == ("blind", "not enforced")
    assert set(reference.ratings.seconds) == {30.5}


@pytest.mark.parametrize(
    ("person", "annotations", "message"),
    [
        ("r2", [{"result": encode(LABELS)}], "not one of r2's"),
        ("r1", [{"result": encode(LABELS)}] * 2, "two answers"),
        ("r1", [{"result": encode({"tested": "yes"})}], "Still to answer"),
        ("r1", [{"result": encode(LABELS | {"risk": "huge"})}], "not one label of risk"),
    ],
)
def test_a_faulty_export_is_refused_whole(cli, study, labelled, person, annotations, message):
    ran = collect(cli, study, labelled("r1", lambda: annotations), person)
    assert (ran.code, message in ran.err) == (2, True)
    assert not any(each.answered for each in study.status().progress)
