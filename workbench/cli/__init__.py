"""The `workbench` command: parse, call, print.

A command's module imports pandas and the like inside its function, so that `--help` stays quick.
"""

import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from workbench.cli.signals import handle_signals, was_interrupted
from workbench.records.collector import spare_the_collector
from workbench.records.errors import WorkbenchError
from workbench.records.options import command_line

BAD_INPUT = 2
INTERRUPTED = 130
READER_LEFT = 141

# Each command is the function of its name in the module of its name.
STAGES: dict[str, list[str]] = {
    "Try": ["demo"],
    "Design": ["init", "add", "pool", "plan", "preview", "audit", "correct", "pilot", "freeze"],
    "Label": ["serve", "links", "status", "collect", "export", "adjudicate", "seal", "adopt"],
    "Calibrate": ["run", "explore", "match", "gate", "report", "verify"],
    "Analyse": ["agree", "compare", "wins", "mine"],
}


def build_app(only: str | None = None) -> App:
    """The whole application or, to start sooner, the one command that `only` names."""
    known = any(only in commands for commands in STAGES.values())
    app = App(
        name="workbench",
        help="Calibrate instruments that label pull requests against blind human raters.",
        # Markdown joins a docstring's wrapped lines, but is slow to load, and the list of commands has none.
        help_format="markdown" if known else "plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_int_as_exit_code_else_zero",
        suppress_keyboard_interrupt=False,
    )
    for position, (stage, commands) in enumerate(STAGES.items()):
        group = Group(stage, sort_key=position)
        for rank, name in enumerate(commands):
            if name == only or not known:
                command = getattr(import_module(f"workbench.cli.{name}"), name)
                app.command(command, group=group, sort_key=rank)
    return app


def exit_code(arguments: Sequence[str]) -> int:
    """Run one command line."""
    app = build_app(only=arguments[0] if arguments else None)
    try:
        with command_line(arguments):
            return int(app(arguments, exit_on_error=False, print_error=False))
    except UnusedCliTokensError as error:
        extra = " ".join(error.unused_tokens or ())
        print(f'error: this command does not take "{extra}". See its --help.', file=sys.stderr)
    except (WorkbenchError, CycloptsError) as error:
        print(f"error: {error}", file=sys.stderr)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return READER_LEFT
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}.", file=sys.stderr)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        if was_interrupted():
            return INTERRUPTED
        # Python would exit 1, which a pipeline reads as a verdict on the instrument.
        traceback.print_exc()
        print(
            "error: this is a fault in the workbench. Please report it, with the lines above.",
            file=sys.stderr,
        )
    return BAD_INPUT


def _restrain_blas(*, starts_instruments: bool) -> None:
    """Keep NumPy's and SciPy's threads from slowing a command. This must come before either is imported."""
    if starts_instruments:
        # They inherit the environment, and may want every core. So only let an idle thread sleep sooner,
        # after 2**20 cycles rather than 2**28.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    else:
        # Our matrix products are so small that threads spend longer waiting for each other than working.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> NoReturn:
    spare_the_collector()
    handle_signals()
    _restrain_blas(starts_instruments=sys.argv[1:2] == ["run"])
    # httpx loads its own command line, with Rich and Pygments, unless that cannot be imported.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    # Jupyter installs this parser of IRIs. Altair's jsonschema then takes a second to load it, for no chart.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that cannot show ≥ must not turn a verdict into a crash.
        sys.stdout.reconfigure(errors="replace")
        if sys.platform == "win32":
            # A pipe or a file would get the legacy code page, in which a minus sign becomes "?".
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.exit(exit_code(sys.argv[1:]))
