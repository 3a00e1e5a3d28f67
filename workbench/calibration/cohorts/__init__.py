"""Comparing cohorts of pull requests by an instrument's labels, with its calibration in view."""

from workbench.calibration.cohorts.comparing import compare
from workbench.calibration.cohorts.comparison import Comparison

__all__ = ["Comparison", "compare"]
