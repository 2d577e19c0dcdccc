"""Findings as Python objects. Their fields are those of the JSON Lines report."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from clscope._library import TakeFinding, library


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    column: int
    text: str
    expanded: str = ""


@dataclass(frozen=True)
class WorkItem:
    global_id: tuple[int, ...]
    local_id: tuple[int, ...]
    group_id: tuple[int, ...]


@dataclass(frozen=True)
class RelatedPlace:
    message: str
    location: Location
    work_item: WorkItem | None


@dataclass(frozen=True)
class HostFrame:
    file: str
    line: int
    function: str


@dataclass(frozen=True)
class Finding:
    """One bug. `str()` gives the report as it is printed."""

    kind: str
    detail: str
    severity: str
    message: str
    hint: str
    kernel: str | None
    launch: int | None
    count: int
    location: Location
    work_item: WorkItem | None
    global_size: tuple[int, ...] | None
    local_size: tuple[int, ...] | None
    related: tuple[RelatedPlace, ...]
    host_stack: tuple[HostFrame, ...]
    created_at: tuple[HostFrame, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def _work_item(ids: dict[str, list[int]] | None) -> WorkItem | None:
    return WorkItem(tuple(ids["global"]), tuple(ids["local"]), tuple(ids["group"])) if ids else None


def _sizes(sizes: list[int] | None) -> tuple[int, ...] | None:
    return tuple(sizes) if sizes else None


def _frames(frames: list[dict[str, Any]]) -> tuple[HostFrame, ...]:
    return tuple(HostFrame(**frame) for frame in frames)


def _finding(record: dict[str, Any], text: str) -> Finding:
    plain = ("kind", "detail", "severity", "message", "hint", "kernel", "launch", "count")
    return Finding(
        **{name: record[name] for name in plain},
        location=Location(**record["location"]),
        work_item=_work_item(record["work_item"]),
        global_size=_sizes(record["global_size"]),
        local_size=_sizes(record["local_size"]),
        related=tuple(
            RelatedPlace(place["message"], Location(**place["location"]), _work_item(place["work_item"]))
            for place in record["related"]
        ),
        host_stack=_frames(record["host_stack"]),
        created_at=_frames(record["created_at"]),
        text=text.rstrip("\n"),
    )


def _kept_by_library() -> list[Finding]:
    found: list[Finding] = []
    collect = TakeFinding(lambda record, text: found.append(_finding(json.loads(record), text.decode())))
    library().clscope_each_finding(collect)
    return found


_earlier: list[Finding] = []


def findings() -> list[Finding]:
    """The findings of this process, oldest first. Under `pytest --clscope`, those of the current test."""
    return _earlier + _kept_by_library()


def take_recent() -> list[Finding]:
    """The findings since the last call. After it, their bugs are reported again if they happen again."""
    recent = _kept_by_library()
    library().clscope_forget_findings()
    _earlier.extend(recent)
    return recent


def start_afresh() -> None:
    take_recent()
    _earlier.clear()
