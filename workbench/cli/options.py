"""Options that many commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

HERE = Path()

StudyFolder = Annotated[Path, Parameter(name="--study", help="The study's folder.")]
AsJson = Annotated[
    bool, Parameter(name="--json", help="Put one JSON document on stdout, and everything else on stderr.")
]
Force = Annotated[
    bool, Parameter(help="Close the round although work is unfinished, and count that as missing.")
]
