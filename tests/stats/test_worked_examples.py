"""Textbook tables, with values that were published or on which other implementations agree."""

import json

import numpy as np
import pandas as pd
import pytest

from workbench.stats.cohen import cohen_kappa
from workbench.stats.ratings import Ratings

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability", example C: four observers, twelve units.
OBSERVERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)]
)
def test_alpha_matches_krippendorffs_example_with_missing_ratings(level, published):
    table = np.array([[-1 if mark == "." else int(mark) - 1 for mark in marks] for marks in OBSERVERS]).T
    ratings = Ratings.from_table(table, labels=5, level=level, values=[1, 2, 3, 4, 5])
    assert ratings.krippendorff_alpha().estimate().value == pytest.approx(published, abs=5e-4)


def test_every_coefficient_that_we_offer_matches_the_worked_examples(data):
    folder = data / "worked-examples"
    checked = 0
    for example in json.loads((folder / "expected.json").read_text())["datasets"].values():
        labels = [str(label) for label in example["categories"]]
        rows = pd.read_csv(folder / example["file"], dtype=str)
        codes = rows.assign(label=rows.label.map(labels.index))
        table = codes.pivot(index="item", columns="rater", values="label").fillna(-1).to_numpy(int)
        for name, expected in example["values"].items():
            if statistic := offered(name, table, labels):
                found = statistic.estimate().value
                assert found == pytest.approx(expected["value"], abs=1e-9), (example["file"], name)
                checked += 1
    assert checked == 93


def offered(name, table, labels):
    nominal = Ratings.from_table(table, labels=len(labels))
    match name.split("_"):
        case ["percent", "agreement"]:
            return nominal.percent_agreement()
        case ["fleiss"]:
            return nominal.fleiss_kappa()
        case ["fleiss", "complete", "cases"]:
            return Ratings.from_table(table[(table >= 0).all(axis=1)], labels=len(labels)).fleiss_kappa()
        case ["ac1"]:
            return nominal.gwet_ac1()
        case ["alpha", level]:
            values = None if level == "nominal" else [float(label) for label in labels]
            return Ratings.from_table(
                table, labels=len(labels), level=level, values=values
            ).krippendorff_alpha()
        case ["cohen"]:
            return cohen_kappa(*table.T, labels=len(labels))
        case ["cohen", "linear" | "quadratic" as weights]:
            return cohen_kappa(*table.T, labels=len(labels), weights=weights)
