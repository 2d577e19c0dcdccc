"""Check and debug OpenCL kernels from Python.

import clscope
ctx = clscope.create_context()
with clscope.debug():
    prg.sum(...)
clscope.findings()
"""

from clscope import _notebook
from clscope._context import create_context, debug, fast, set_trace
from clscope._findings import Finding, HostFrame, Location, RelatedPlace, WorkItem, findings

__all__ = [
    "Finding",
    "HostFrame",
    "Location",
    "RelatedPlace",
    "WorkItem",
    "create_context",
    "debug",
    "fast",
    "findings",
    "set_trace",
]

_notebook.attach_if_running()
