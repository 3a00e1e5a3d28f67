"""Calls a user's function on each line of stdin. It is run as a script, and imports nothing of ours."""

import inspect
import json
import os
import sys
from pkgutil import resolve_name


def serve(name: str) -> None:
    """Print an empty line once the function is loaded, and then a line for each answer."""
    answers = os.fdopen(os.dup(1), "w", buffering=1, newline="\n")
    # Whatever the function prints goes to stderr, where it cannot be taken for its answer.
    os.dup2(2, 1)
    sys.path.insert(0, "")
    function = resolve_name(name)
    print(file=answers)
    for line in sys.stdin:
        answer = function(json.loads(line))
        if inspect.iscoroutine(answer):
            import asyncio

            answer = asyncio.run(answer)
        print(json.dumps(answer, default=str), file=answers)


if __name__ == "__main__":
    serve(sys.argv[1])
