"""Made-up pull requests, blinded in one call."""

from pathlib import Path

from workbench.blinding.blinder import Blinder
from workbench.records.change import Change, ChangedFile
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry, Facts, PullRequest

BLINDER = Blinder(Blinding(), Path())
FACTS = {"repository": "acme-corp/widgetron", "number": 4812, "author": "dana-k7", "merged": True}


def pull_request(title="Retry busy servers", **fields):
    facts = {name: fields.pop(name) for name in Facts.model_fields if name in fields}
    return PullRequest(change=Change(title=title, **fields), facts=Facts(**FACTS | facts))


def entry(**fields):
    return Entry.of(pull_request(**fields))


def view(blinder=BLINDER, **fields):
    return blinder.item(entry(**fields)).panels[0].content


def added(*lines, path="src/a.py"):
    patch = "@@ -0,0 +1 @@\n" + "\n".join(f"+{line}" for line in lines)
    return ChangedFile(path=path, patch=patch, additions=len(lines), deletions=0)


def code_line(line, **facts):
    """What becomes of one line in a diff."""
    return view(files=[added(line)], **facts).files[0].patch.partition("\n+")[2]
