"""How often the worker's change is preferred to the other, by critics and by people."""

from workbench.calibration.pairwise.head_to_head import Wins, beside_verdict, wins

__all__ = ["Wins", "beside_verdict", "wins"]
