"""In a Jupyter kernel, puts findings and the debugger's prompt in the cell that caused them."""

from __future__ import annotations

import sys

from clscope._findings import take_recent
from clscope._library import TakeText, library


def _show_findings(_result: object = None) -> None:
    for finding in take_recent():
        print(finding, file=sys.stderr)


def _write(text: bytes) -> None:
    sys.stdout.write(text.decode())


def _read_line(prompt: bytes) -> None:
    sys.stdout.flush()
    try:
        line = input(prompt.decode())
    # The last is raised where nobody can answer, as in a notebook run by a script.
    except (EOFError, KeyboardInterrupt, NotImplementedError):
        line = "detach"
    library().clscope_enter_line(line.encode())


# The library keeps pointers to these.
_CONSOLE = (TakeText(_read_line), TakeText(_write))


def attach_if_running() -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell is None or not hasattr(shell, "kernel"):
        return
    library().clscope_set_console(*_CONSOLE)
    library().clscope_keep_findings_quiet()
    shell.events.register("post_run_cell", _show_findings)
