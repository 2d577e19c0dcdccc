"""Finds and loads the ICD, and declares the functions of it that this package calls."""

from __future__ import annotations

import ctypes
import enum
import functools
import os
from pathlib import Path

TakeFinding = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)
TakeText = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class Mode(enum.IntEnum):
    """The numbers of clscope::Mode."""

    UNCHANGED = -1
    CHECK = 0
    FAST = 1
    DEBUG = 2


def installed_file(name: str) -> Path:
    """A wheel has bin/ and lib/ inside this package. Any other installation has the package under their prefix."""
    for prefix in Path(__file__).resolve().parents:
        if (prefix / "lib" / "libclscope.so").exists():
            return prefix / name
    raise FileNotFoundError(f"clscope's installation is incomplete: no lib/libclscope.so above {__file__}")


@functools.cache
def library() -> ctypes.CDLL:
    # A launcher from another installation has already chosen the copy that the program's contexts use.
    launchers = launcher_folder()
    path = (launchers / "clscope.icd").read_text().rstrip("\n") if launchers else installed_file("lib/libclscope.so")
    icd = ctypes.CDLL(str(path))
    icd.clscope_platform.restype = ctypes.c_void_p
    icd.clscope_is_pyopencl_code.restype = ctypes.c_bool
    icd.clscope_name_kind.restype = ctypes.c_bool
    return icd


def launcher_folder() -> Path | None:
    """The private folder of the run that this process belongs to, if there is one."""
    status_file = os.environ.get("CLSCOPE_STATUS_FILE")
    return Path(status_file).parent if status_file else None


def full_kind(name: str) -> str:
    """A kind of finding, from any spelling that `--checks` takes. Raises ValueError for an unknown one."""
    answers: list[bytes] = []
    if not library().clscope_name_kind(name.encode(), TakeText(answers.append)):
        raise ValueError(answers[0].decode())
    return answers[0].decode()


def override_mode(mode: Mode) -> Mode:
    """Sets the mode of the calling thread's launches, and returns the override that it replaces."""
    return Mode(library().clscope_override_mode(mode))
