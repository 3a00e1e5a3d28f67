import subprocess
import sys

PROGRAM = """
import signal
import workbench.cli, workbench.cli.status

def status():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("a library's own error")

signal.signal(signal.SIGINT, signal.default_int_handler)
workbench.cli.status.status = status
workbench.cli.main()
"""


def test_an_interrupt_that_a_library_turns_into_an_error_is_not_called_a_fault():
    ran = subprocess.run([sys.executable, "-c", PROGRAM, "status"], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (130, "")
