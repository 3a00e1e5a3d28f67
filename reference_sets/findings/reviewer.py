"""A toy reviewer, which knows four patterns."""

import re

PATTERNS = {
    r'execute\(f"': "A value is formatted into SQL. Pass it as a parameter.",
    r"except Exception": "This hides every error in the block, and the code after it runs anyway.",
    r"def .*=\[\]": "This default list is shared between calls.",
    r" // ": "Integer division drops the remainder.",
}


def review(pull_request):
    findings = [
        {"text": text, "path": file["path"], "line": number}
        for pattern, text in PATTERNS.items()
        for file in pull_request["files"]
        for number, line in added_lines(file["patch"] or "")
        if re.search(pattern, line)
    ]
    return {"decision": "request-changes" if findings else "approve", "findings": findings}


def added_lines(patch):
    number = 0
    for line in patch.splitlines():
        if hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif not line.startswith(("-", "\\")):
            if line.startswith("+"):
                yield number, line[1:]
            number += 1
