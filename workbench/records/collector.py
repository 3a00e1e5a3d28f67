"""Python's garbage collector, in a process that is the workbench's own."""

import atexit
import gc


def spare_the_collector() -> None:
    """Most objects come from imports and live to the end, so seeking garbage among them only costs time."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
