"""Every task of the pool as JSON Lines, for the researcher to search before anyone gets one."""

from collections.abc import Iterator
from functools import partial

import orjson
import pcre2

from workbench.labelling.studio.tasks import task_data, view_data
from workbench.records.item import Item
from workbench.records.rounds import Assignment
from workbench.records.rubric import Rubric
from workbench.screen import item_pieces
from workbench.study.items.views import over_blind_items
from workbench.study.secret import Secret
from workbench.study.state import StudyState

# JSON allows these in a string, but `str.splitlines` and some editors end a line at them.
_LINE_SEPARATOR = pcre2.compile("\x85|\u2028|\u2029".encode())


def task_lines(study: StudyState) -> Iterator[bytes]:
    """Yield a JSON line for each item of the pool, with its id and the data that Label Studio would get."""
    return over_blind_items(study, study.pool.ids(), partial(_task_line, study.rubric, study.secret))


def _task_line(rubric: Rubric, secret: Secret, item: Item) -> bytes:
    assignment = Assignment(
        opaque_id=secret.opaque_id("preview", item.id, 1),
        round="preview",
        person="",
        item=item.id,
        position=1,
        questions=rubric.question_ids,
    )
    data = task_data(item, assignment, rubric, partial(view_data, html=_html_as_json))
    line = orjson.dumps({"item": item.id, "data": data}, option=orjson.OPT_APPEND_NEWLINE)
    escaped: bytes = _LINE_SEPARATOR.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), line)
    return escaped


def _html_as_json(item: Item) -> orjson.Fragment:
    """Encode each piece apart. Most are ASCII, but one mask in their join would make all of it slow."""
    unquoted = (orjson.dumps(piece)[1:-1] for piece in item_pieces(item))
    return orjson.Fragment(b"".join([b'"', *unquoted, b'"']))
