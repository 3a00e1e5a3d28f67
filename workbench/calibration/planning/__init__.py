"""How many pull requests a study needs, by simulating its gate."""

from workbench.calibration.planning.assumptions import Assumptions
from workbench.calibration.planning.perfect import perfect_instrument_passes, smallest_passing_size
from workbench.calibration.planning.plan import plan
from workbench.calibration.planning.result import Plan
from workbench.calibration.planning.simulation import chance_of_passing

__all__ = [
    "Assumptions",
    "Plan",
    "chance_of_passing",
    "perfect_instrument_passes",
    "plan",
    "smallest_passing_size",
]
