"""The facts of an adopted set: its design, and the user's facts that name nobody."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from workbench.records.errors import WorkbenchError, suggest
from workbench.records.protocol import Protocol
from workbench.tables import as_number
from workbench.tables.echo import listed

DESIGN = ("item", "stratum", "split", "cluster", "weight")

_A_PERSON = re.compile(
    r"\b(author|user|login|username|handle|e ?mail|reviewer|assignee|committer|contributor|creator|maintainer"
    r"|approver|submitter|sender|actor|developer|rater|annotator|coder|adjudicator)s?\b|\bby$|^(name|owner)$"
)
_ABOUT_A_PERSON = re.compile(r"\b(kind|type|association|class|group|cohort|role|count|n|num|number|is|has)\b")
_KINDS_OF_AUTHOR = {"human", "agent", "bot", "ai", "true", "false"}
_NAMES_SOMEONE = r'[\w.+-]+@[\w-]+\.[a-zA-Z]|(?:^|\s)@\w|"login"'
_LONGEST_FACT = 200


def adopted_facts(
    items: Sequence[str], given: pd.DataFrame | None, protocol: Protocol, raters: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each item, and notes on what was left out."""
    facts, notes = pd.DataFrame({"item": items}, dtype="str"), []
    if given is not None:
        lacking = int((~facts["item"].isin(given["item"])).sum())
        if lacking == len(facts):
            raise WorkbenchError(
                f'--facts: none is about a labelled item, such as "{items[0]}". Check --item.'
            )
        if lacking:
            notes.append(f"Items with no facts: {lacking:,} of {len(facts):,}.")
        facts = facts.merge(given, how="left")
    if "repository" not in facts:
        repositories = facts["item"].str.extract(r"^([\w.-]+/[\w.-]+)#\w+$")[0]
        facts = facts.assign(repository=repositories) if repositories.notna().any() else facts
    personal, left_out = personal_facts(facts.drop(columns=list(DESIGN), errors="ignore"), raters)
    notes += left_out
    if "weight" in facts:
        notes.append('The fact "weight" is taken as each item\'s sampling weight.')
    design = {
        "item": facts["item"],
        "stratum": facts.get("stratum", "all"),
        "split": _split(facts, protocol),
        "cluster": _clusters(facts, protocol.sample.cluster or "cluster" * ("cluster" in facts), personal),
        "weight": _weights(facts),
    }
    others = facts.drop(columns=[*personal, *DESIGN], errors="ignore")
    return pd.concat([pd.DataFrame(design), others], axis=1), notes


def personal_facts(facts: pd.DataFrame, raters: Collection[str] = ()) -> tuple[list[str], list[str]]:
    """The columns that a set must not hold, and a note if there are any."""
    # A name of a letter or two, or a number, would match ordinary facts.
    names = {_words(rater) for rater in raters if len(rater) > 2 and not rater.isdigit()}
    personal = [name for name in facts if _may_name_people(name, facts[name].dropna(), names)]
    note = f"Left out facts that may hold names, logins or free text: {listed(personal, 20)}."
    return personal, [note] if personal else []


def _words(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()


def _may_name_people(name: str, values: pd.Series, raters: set[str]) -> bool:
    words = _words(name)
    if any(f" {rater} " in f" {words} " for rater in raters):
        return True
    if set(values.str.lower()) <= _KINDS_OF_AUTHOR:
        return False
    if _A_PERSON.search(words) and not _ABOUT_A_PERSON.search(words):
        return True
    if not raters.isdisjoint(map(_words, values.unique())):
        return True
    return bool(values.str.len().max() > _LONGEST_FACT or values.str.contains(_NAMES_SOMEONE).any())


def _split(facts: pd.DataFrame, protocol: Protocol) -> Sequence[str]:
    stated = facts["split"].str.lower() if "split" in facts else None
    if stated is not None and stated.isin(["development", "holdout"]).all():
        return list(stated)
    if stated is not None:
        row = (~stated.isin(["development", "holdout"])).idxmax()
        raise _bad_fact(facts, "split", row, "Write development or holdout, or rename the column.")
    ranks = np.random.default_rng(protocol.seed).permutation(len(facts))
    return list(np.where(ranks < int(protocol.sample.development * len(facts)), "development", "holdout"))


def _clusters(facts: pd.DataFrame, name: str, personal: Sequence[str]) -> pd.Series | None:
    if not name:
        return None
    if name not in facts:
        raise WorkbenchError(
            f'the protocol clusters by "{name}", which --facts lacks. {suggest(name, facts.columns)}'
        )
    if facts[name].isna().any():
        raise _bad_fact(facts, name, facts[name].isna().idxmax(), "Each item needs its cluster.")
    return (
        "cluster-" + pd.Series(pd.factorize(facts[name])[0] + 1).astype("str")
        if name in personal
        else facts[name]
    )


def _weights(facts: pd.DataFrame) -> pd.Series | float:
    if "weight" not in facts:
        return 1.0
    weights = facts["weight"].map(as_number, na_action="ignore").astype(float)
    if not (weights > 0).all():
        raise _bad_fact(
            facts, "weight", (weights > 0).idxmin(), "Write a number above 0, or rename the column."
        )
    return weights


def _bad_fact(facts: pd.DataFrame, name: str, row: int, fix: str) -> WorkbenchError:
    value = facts[name].fillna("")[row]
    return WorkbenchError(f'--facts, item "{facts["item"][row]}": {name} is "{value}". {fix}')
