"""How a command ends when it is told to."""

import signal
from types import FrameType

from workbench.records.interrupts import remove_scratch

_received: list[int] = []


def handle_signals() -> None:
    # What the shell or `nohup` has set aside stays so.
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end_at_once)
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


def interrupt(number: int, frame: FrameType | None) -> None:
    _received.append(number)
    raise KeyboardInterrupt


def was_interrupted() -> bool:
    """A library may turn the interrupt into an error of its own."""
    return bool(_received)


def _end_at_once(number: int, frame: FrameType | None) -> None:
    remove_scratch()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
