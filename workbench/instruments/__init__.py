"""Run a command, a function, a model judge or a panel of them over blind items."""

from workbench.instruments.loading import load_instrument
from workbench.instruments.runner import run_instrument

__all__ = ["load_instrument", "run_instrument"]
