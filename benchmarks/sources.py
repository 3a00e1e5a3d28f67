"""How long `add` and `mine` take, beside the plain way to do the same job."""

import json
import random
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import WORKBENCH, process, seconds, table

PULL_REQUESTS = 5000
COMMITS = 5000
BLAMED_FIXES = 40
"""The baselines run on this many changes, and are scaled up."""


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A child's peak memory starts from its parent's, so the inputs are made in another process.
        with ProcessPoolExecutor(1) as other:
            other.submit(_write_pull_requests, folder).result()
            fixes = other.submit(_write_history, folder / "repo").result()
        table(["Job", "Seconds", "Peak MB", "Baseline", "Its seconds"], _rows(folder, fixes))


def _rows(folder: Path, fixes: list[tuple[int, str, int]]) -> Iterator[list[object]]:
    def add(source: str) -> tuple[float, float]:
        study = folder / f"study-{source}"
        process(*WORKBENCH, "init", study)
        return process(*WORKBENCH, "add", folder / source, "--study", study)

    def git(*arguments: str) -> None:
        subprocess.run(["git", "-C", folder / "repo", *arguments], check=True, stdout=subprocess.DEVNULL)

    def load(reader: str, path: Path, options: str = "") -> float:
        return process(
            sys.executable, "-c", f"import pandas; pandas.{reader}({str(path)!r}{options})"
        ).seconds

    only_loading = load("read_json", folder / "prs.jsonl", ", lines=True")
    yield [
        f"`add`, {PULL_REQUESTS:,} PRs as JSON Lines",
        *add("prs.jsonl"),
        "pandas, loading only",
        only_loading,
    ]
    only_loading = load("read_parquet", folder / "aidev" / "pr_commit_details.parquet")
    yield [f"`add`, {PULL_REQUESTS:,} PRs from AIDev", *add("aidev"), "pandas, loading only", only_loading]

    some = fixes[:: len(fixes) // BLAMED_FIXES]
    names = subprocess.check_output(
        ["git", "-C", folder / "repo", "rev-list", "--reverse", "main"], text=True
    ).split()
    show = seconds(lambda: [git("show", names[at]) for at, _, _ in some], repeats=1) * COMMITS / len(some)
    yield [
        f"`add`, {COMMITS:,} PRs from git",
        *add("repo"),
        f"`git show` for each, scaled from {len(some)}",
        show,
    ]
    blame = seconds(
        lambda: [git("blame", "-w", "-M", f"-L{n},{n}", f"{names[at]}^", "--", path) for at, path, n in some],
        repeats=1,
    )
    yield [
        f"`mine`, {len(fixes):,} fixes in {COMMITS:,} commits",
        *process(*WORKBENCH, "mine", folder / "repo", "--out", folder / "bugs.jsonl"),
        f"`git blame -w -M` for each, scaled from {len(some)}",
        blame * len(fixes) / len(some),
    ]


def _code() -> dict[str, list[str]]:
    """Real source files, from Python's own library."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    files = {f"src/{path.name}": path.read_text(encoding="utf-8").split("\n") for path in paths}
    return {name: lines for name, lines in files.items() if 200 < len(lines) < 1000}


def _write_pull_requests(folder: Path) -> None:
    import pandas as pd

    chance, code = random.Random(1), _code()
    pulls, details = [], []
    with (folder / "prs.jsonl").open("w") as file:
        for number in range(1, PULL_REQUESTS + 1):
            patches = {
                path: "@@ -0,0 +1,60 @@\n" + "\n".join(f"+{line}" for line in code[path][number % 140 :][:60])
                for path in chance.sample(sorted(code), 5)
            }
            shared = {
                "number": number,
                "title": f"Change {number}",
                "body": "Some words. " * 80,
                "agent": "Devin",
            }
            files = [{"path": path, "patch": patch} for path, patch in patches.items()]
            file.write(json.dumps(shared | {"repository": "acme/shop", "files": files}) + "\n")
            url = f"https://github.com/acme/shop/pull/{number}"
            pulls.append(shared | {"id": number, "html_url": url, "merged_at": None})
            details += [
                {"pr_id": number, "filename": path, "patch": patch} for path, patch in patches.items()
            ]
    (folder / "aidev").mkdir()
    pd.DataFrame(pulls).to_parquet(folder / "aidev" / "pull_request.parquet")
    pd.DataFrame(details).to_parquet(folder / "aidev" / "pr_commit_details.parquet")


def _write_history(folder: Path) -> list[tuple[int, str, int]]:
    """Each commit adds two lines to one file, and every fifth alters one. Returns where those fixes are."""
    chance, code, fixes = random.Random(2), _code(), []
    subprocess.run(["git", "init", "-q", "--initial-branch=main", folder], check=True)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        for at in range(COMMITS):
            path = sorted(code)[at] if at < len(code) else chance.choice(sorted(code))
            lines, title = code[path], "Extend"
            returns = [
                n for n, line in enumerate(lines) if line.startswith(("    return ", "        return "))
            ]
            if at >= len(code) and returns:
                n = chance.choice(returns)
                if at % 5:
                    indent = lines[n].partition("return")[0]
                    lines[n:n] = [f"{indent}if flag_{at}:", f"{indent}    return value_{at}"]
                else:
                    lines[n], title = lines[n].replace("return ", f"return check_{at}() and ", 1), "Fix"
                    fixes.append((at, path, n + 1))
            message, text = f"{title} (#{at + 1})", "\n".join(lines).encode()
            who = f"committer dev-01 <dev-01@example.com> {1_600_000_000 + at * 3600} +0000"
            head = f"commit refs/heads/main\n{who}\ndata {len(message)}\n{message}\nM 644 inline {path}\n"
            git.stdin.write(f"{head}data {len(text)}\n".encode() + text + b"\n")
    return fixes


if __name__ == "__main__":
    main()
