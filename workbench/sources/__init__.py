"""Pull requests from wherever they live, as entries for a study's pool."""

from workbench.sources.options import Problem, SourceOptions
from workbench.sources.reading import read_source

__all__ = ["Problem", "SourceOptions", "read_source"]
