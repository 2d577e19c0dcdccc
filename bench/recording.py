"""Measures record, diff and replay on the system's PoCL and on clscope's device, and prints Markdown tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
LAUNCHER = str(HERE.parent / "build" / "bin" / "clscope")
MIB = 1 << 20
LARGE_BUFFER = 128 * MIB
MANY_LAUNCHES = 10_000
# For each device: what runs a program on it, and what record needs to choose it.
DEVICES = {
    "PoCL": (["env", "PYOPENCL_CTX=portable"], ["--platform", "portable"]),
    "clscope --fast": ([LAUNCHER, "run", "--fast", "--"], ["--fast"]),
}

Figures = dict[str, float]


def execute(*command: object) -> str:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output(list(map(str, command)), env=environment, text=True)


def seconds_of(*words: object) -> float:
    start = time.perf_counter()
    execute(LAUNCHER, *words)
    return time.perf_counter() - start


def measure(device: str, folder: Path, launches: int, buffer_bytes: int) -> dict[str, Figures]:
    """Runs the workload plainly, then leaves its recordings in `folder`, as `hashes` and `full`."""
    plain, choice = DEVICES[device]
    workload = [sys.executable, "-B", HERE / "recorded_workloads.py", launches, buffer_bytes]
    # Fills the driver's cache for both sets of build options, so that no measured run holds a compiler's memory.
    for command in (plain, [LAUNCHER, "record", "-o", folder / "first", *choice, "--"]):
        execute(*command, *workload[:-2], 2, 256)
    commands: dict[str, Sequence[object]] = {
        "plain": plain,
        "hashes": [LAUNCHER, "record", "-o", folder / "hashes", "--hashes", *choice, "--"],
        "full": [LAUNCHER, "record", "-o", folder / "full", *choice, "--"],
    }
    return {name: json.loads(execute(*command, *workload)) for name, command in commands.items()}


def large_buffers(device: str, folder: Path) -> dict[str, str]:
    runs = measure(device, folder, 6, LARGE_BUFFER)
    # Each of a launch's two buffers is hashed before it and after it.
    hashing = 4 * LARGE_BUFFER / runs["hashes"]["launch"]
    copying = LARGE_BUFFER / runs["hashes"]["copy"]
    more = {name: max(runs[name]["memory"] - runs["plain"]["memory"], 0) / MIB for name in ("hashes", "full")}
    return {
        "memory copy (GB/s)": f"{copying / 1e9:.1f}",
        "`--hashes`, over each buffer before and after (GB/s)": f"{hashing / 1e9:.1f}",
        "a launch with `--hashes`, over one copy of its buffers": f"{2 * copying / hashing:.2f}",
        "a full recording, over the new contents (GB/s)": f"{LARGE_BUFFER / runs['full']['launch'] / 1e9:.2f}",
        "more peak memory, `--hashes` and full (MiB)": f"{more['hashes']:.0f}, {more['full']:.0f}",
    }


def many_launches(device: str, folder: Path) -> dict[str, str]:
    runs = measure(device, folder, MANY_LAUNCHES, 4096)
    hashes, full = folder / "hashes", folder / "full"
    fast, checked = seconds_of("replay", full, "--fast"), seconds_of("replay", full)
    return {
        "a launch: plain, `--hashes`, full (µs)": ", ".join(f"{run['launch'] * 1e6:.0f}" for run in runs.values()),
        "`diff`, hashes and full (s)": ", ".join(f"{seconds_of('diff', each, each):.2f}" for each in (hashes, full)),
        "`replay`, `--fast` and checked (s)": f"{fast:.2f}, {checked:.2f}",
    }


def main() -> None:
    for title, suite in (("two buffers of 128 MiB", large_buffers), ("10,000 launches on 8 KiB", many_launches)):
        columns = []
        for device in DEVICES:
            with tempfile.TemporaryDirectory() as folder:
                columns.append(suite(device, Path(folder)))
        print(f"\n| {title} | {' | '.join(DEVICES)} |\n| --- |{' --: |' * len(DEVICES)}")
        for row in columns[0]:
            print(f"| {row} | {' | '.join(column[row] for column in columns)} |", flush=True)


if __name__ == "__main__":
    main()
