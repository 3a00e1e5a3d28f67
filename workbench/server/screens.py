"""What the labelling page calls: read a screen, keep a draft, answer, skip, and cancel a skip."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from projects.models import Project
from pydantic import Field, ValidationError
from tasks.models import Annotation, AnnotationDraft, Task

from workbench.records.base import Record
from workbench.server.annotations import Place, apply_journal, finished, place_of, record, save_draft
from workbench.server.replies import DEAD_LINK, RefusedError
from workbench.server.seats import COOKIE, listing_with, open_listings, seat_for, unfinished
from workbench.wire.home import locked
from workbench.wire.journal import Answered, Drafted, Withdrawn
from workbench.wire.results import InvalidAnswerError, decode, decode_draft, encode
from workbench.wire.roster import Listing, Seat

_CLOSED = "This round has closed, so its answers can no longer change. Reload the page to see what is next."
_NOT_OPEN = "This screen is not open to you. Its round may have closed; reload the page to see what is next."


class Submission(Record):
    result: list[Any] | None = None
    """A draft without one only reports time, so that an idle tab cannot overwrite another's typing."""
    skipped: bool = False
    seconds: float | None = Field(default=None, ge=0)


class Screen(NamedTuple):
    listing: Listing
    place: Place


def next_screen(request: HttpRequest, seat: Seat) -> HttpResponse:
    assignment = next(unfinished(seat), None)
    if assignment is None or place_of(assignment) is None:
        return JsonResponse({"screen": None, "waiting": seat.waiting or assignment is not None})
    return show(request, seat, assignment)


def show(request: HttpRequest, seat: Seat, assignment: str) -> HttpResponse:
    listing, place = _own_open_screen(seat, assignment)
    every = [screen for listing in open_listings(seat) for screen in listing.screens]
    index = every.index(assignment)
    screen = {
        "assignment": assignment,
        "data": _data(place),
        "list": listing.project,
        "position": listing.screens.index(assignment) + 1,
        "total": len(listing.screens),
        "finished": len(finished(listing.screens)),
        "previous": every[index - 1] if index else None,
        "following": every[index + 1] if index + 1 < len(every) else None,
        "answer": _annotation(place),
        "draft": _draft(place),
    }
    return JsonResponse({"screen": screen})


def form(request: HttpRequest, seat: Seat, assignment: str) -> HttpResponse:
    """What all the screens of a list share."""
    project = Project.objects.filter(id=_own_open_screen(seat, assignment).place.project)
    config, codebook = project.values_list("label_config", "expert_instruction").get()
    return JsonResponse({"config": config, "codebook": codebook})


def draft(request: HttpRequest, seat: Seat, assignment: str) -> HttpResponse:
    submission, questions = _submission(request), _questions(seat, assignment)
    with _writing(request, assignment) as (listing, place):
        held = _draft(place) or _annotation(place) or {"result": [], "lead_time": None}
        result = held["result"]
        if submission.result is not None:
            response = decode_draft(submission.result, listing.rubric, questions)
            result = encode(response.labels, response.evidence)
        if result and not held["result"] and not _annotation(place):
            record(Drafted(assignment=assignment, at=datetime.now(UTC)))
        save_draft(place, result, max(submission.seconds or 0, held["lead_time"] or 0))
    return JsonResponse({})


def answer(request: HttpRequest, seat: Seat, assignment: str) -> HttpResponse:
    """Store an answer or a skip, and reply with the next screen to save a round trip."""
    submission, questions = _submission(request), _questions(seat, assignment)
    with _writing(request, assignment) as (listing, place):
        response = decode(submission.result, listing.rubric, questions, skipped=submission.skipped)
        result = encode(response.labels, response.evidence, response.skip_reason)
        if (_annotation(place) or {}).get("result") == result:
            # The same answer again is a retry after a lost reply, and no revision.
            AnnotationDraft.objects.filter(task=place.task).delete()
        else:
            now = datetime.now(UTC)
            record(Answered(assignment=assignment, **dict(response), seconds=submission.seconds, at=now))
    return next_screen(request, seat)


def withdraw(request: HttpRequest, seat: Seat, assignment: str) -> HttpResponse:
    with _writing(request, assignment) as (_, place):
        if annotation := _annotation(place):
            if not annotation["was_cancelled"]:
                raise RefusedError("An answer can be changed, but not taken back.", 409)
            record(Withdrawn(assignment=assignment, at=datetime.now(UTC)))
    return show(request, seat, assignment)


@contextmanager
def _writing(request: HttpRequest, assignment: str) -> Iterator[Screen]:
    """The roster is replaced under this same lock, so a list that is open here stays open for the block."""
    with locked(settings.WORKBENCH_HOME, "answers"):
        if (seat := seat_for(request.COOKIES[COOKIE])) is None:
            raise RefusedError(DEAD_LINK, 403)
        screen = _own_open_screen(seat, assignment)
        apply_journal()
        try:
            yield screen
        except InvalidAnswerError as invalid:
            raise RefusedError(str(invalid), 422) from None


def _own_open_screen(seat: Seat, assignment: str) -> Screen:
    listing = listing_with(seat, assignment)
    if listing is None or (place := place_of(assignment)) is None:
        raise RefusedError(_NOT_OPEN, 403)
    if not listing.open:
        raise RefusedError(_CLOSED, 410)
    return Screen(listing, place)


def _submission(request: HttpRequest) -> Submission:
    try:
        return Submission.model_validate_json(request.body)
    except ValidationError as invalid:
        raise RefusedError(f"The answer could not be read: {invalid.errors()[0]['msg']}.", 400) from None


def _questions(seat: Seat, assignment: str) -> Any:
    return _data(_own_open_screen(seat, assignment).place)["questions"]


def _data(place: Place) -> Any:
    return Task.objects.values_list("data", flat=True).get(id=place.task)


def _annotation(place: Place) -> Any:
    return Annotation.objects.filter(task=place.task).values("result", "was_cancelled", "lead_time").first()


def _draft(place: Place) -> Any:
    return AnnotationDraft.objects.filter(task=place.task).values("result", "lead_time").first()
