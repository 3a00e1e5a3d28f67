import os
import signal
import time

import pytest

from workbench.records.interrupts import uninterrupted


def test_short_work_ends_before_an_interrupt_takes_effect():
    steps = []

    def work():
        time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        steps.append("ended")

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            uninterrupted(work)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert steps == ["ended"]
