"""Pseudonyms for the raters of an adopted set, which has no study's secret to derive them from."""

import re
from hashlib import sha256

import pandas as pd


def assign_pseudonyms(ratings: pd.DataFrame) -> dict[str, str]:
    """Numbered by a hash of each rater's labels, so that neither names nor the order of files shows."""

    def fingerprint(own: pd.DataFrame) -> bytes:
        return sha256("\n".join(sorted(own["item"] + own["question"] + own["label"])).encode()).digest()

    raters = sorted((fingerprint(own), str(rater)) for rater, own in ratings.groupby("rater"))
    return {rater: f"person-{number}" for number, (_, rater) in enumerate(raters, start=1)}


def under_pseudonyms(ratings: pd.DataFrame, pseudonyms: dict[str, str]) -> pd.DataFrame:
    """With no rater's name, in the evidence either."""
    ratings = ratings.assign(rater=ratings["rater"].map(pseudonyms))
    # A name of a letter or two, or a number, would match ordinary words.
    names = {
        name.lower(): hidden for name, hidden in pseudonyms.items() if len(name) > 2 and not name.isdigit()
    }
    if "evidence" not in ratings or not names:
        return ratings
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    named = re.compile(rf"(?<!\w)({longest_first})(?!\w)", re.IGNORECASE)
    evidence = ratings["evidence"].str.replace(
        named, lambda it: names.get(it[0].lower(), "a rater"), regex=True
    )
    return ratings.assign(evidence=evidence)
