"""From pull requests to the views that raters get, and the audit of what those still give away."""

from workbench.blinding.blinder import Blinder, Suspect
from workbench.blinding.hits import MASK

__all__ = ["MASK", "Blinder", "Suspect"]
