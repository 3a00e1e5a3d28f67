"""Frames to Altair charts that can be read without colour. Altair is slow to import, so import this on use."""

from workbench.charts.intervals import interval_chart
from workbench.charts.power import power_curve

__all__ = ["interval_chart", "power_curve"]
