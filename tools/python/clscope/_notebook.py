"""In a Jupyter kernel, puts findings and the debugger's prompt in the cell that caused them."""

from __future__ import annotations

import ast
import linecache
import os
import sys
from typing import Any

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


class _CellAnnouncer(ast.NodeTransformer):
    """Tells the library the cells' texts. IPython calls a transformer after it has named a cell, and before it runs."""

    def __init__(self, shell: Any) -> None:
        self._numbers: dict[str, int] = getattr(shell.compile, "_filename_map", {})
        self._announced: dict[str, int] = {}
        self._announce()

    def visit(self, node: ast.AST) -> ast.AST:
        self._announce()
        return node

    def _announce(self) -> None:
        for code_name, number in sorted(self._numbers.items() - self._announced.items(), key=lambda cell: cell[1]):
            text = "".join(linecache.getlines(code_name)).encode(errors="replace")
            library().clscope_add_cell(os.fsencode(code_name), f"<cell {number}>".encode(), text)
            self._announced[code_name] = number


def attach_if_running() -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell is None:
        return
    shell.ast_transformers.append(_CellAnnouncer(shell))
    if not hasattr(shell, "kernel"):
        return
    library().clscope_set_console(*_CONSOLE)
    library().clscope_keep_findings_quiet()
    shell.events.register("post_run_cell", _show_findings)
