"""Frames to Altair charts that can be read without colour. Import this on use: Altair is slow to load."""

from workbench.charts.intervals import interval_chart
from workbench.charts.power import power_curve

__all__ = ["interval_chart", "power_curve"]
