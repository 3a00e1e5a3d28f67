"""The command reference, from the same text as `--help`. `make docs` writes it to docs/cli.md."""

from io import StringIO

from rich.console import Console

from workbench.cli import STAGES, build_app

_OPENING = """\
# Commands

`make docs` generates this page from `workbench --help`.

| Exit code | Means |
|---|---|
| 0 | Done, or pass |
| 1 | Fail |
| 2 | Bad input or usage |
| 3 | Inconclusive |
| 130 | Stopped by Ctrl-C. While serving, `serve` and `demo` take that as done |
"""


def manual() -> str:
    parts = [_OPENING]
    for stage, commands in STAGES.items():
        parts.append(f"## {stage}\n")
        for command in commands:
            page = StringIO()
            build_app(command).help_print([command], console=Console(file=page, width=110, color_system=None))
            text = "\n".join(line.rstrip() for line in page.getvalue().strip().splitlines())
            parts.append(f"### {command}\n\n```text\n{text}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(manual(), end="")
