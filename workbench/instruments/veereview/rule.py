"""The module/unit pair, decided by rule. No wording of the description can move it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from workbench.instruments.instrument import Ask, Shown
from workbench.instruments.reply import Reply
from workbench.instruments.veereview.pairs import RULE_PAIR, Pair, PairInstrument
from workbench.instruments.veereview.signals import Signals, signals_of
from workbench.records.rubric import Rubric


def module_unit(signals: Signals) -> Pair:
    logic = signals.production_logic
    updated = tuple(path for path, level in signals.tests.items() if level == "unit")
    existing = tuple(path for path, level in signals.existing_tests.items() if logic and level == "unit")
    if not logic:
        finding = f"No production logic changes, {'but a' if updated else 'and no'} unit test does."
    elif updated:
        finding = "Production logic changes, and so does a unit test."
    elif existing:
        finding = "Production logic changes. A unit test named for it exists, and was not updated."
    else:
        finding = "Production logic changes, and no unit test changes or is named for it."
    if signals.unseen:
        finding += f" Files judged by their paths alone: {len(signals.unseen)}."
    return Pair(build=logic, verify=updated or existing, finding=finding)


class VeeReviewRule(PairInstrument):
    name: str = "veereview-rule"
    version: str = "1"
    questions: tuple[str, ...] = (RULE_PAIR,)

    @asynccontextmanager
    async def connect(self, rubric: Rubric) -> AsyncIterator[Ask]:
        async def ask(shown: Shown) -> Reply:
            pair = module_unit(signals_of(self.pull_request(shown)))
            return Reply(outcomes={RULE_PAIR: pair.outcome()}, cost=0)

        yield ask
