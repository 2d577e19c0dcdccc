"""Runs benchmarks on clscope and its peers in turn, and prints them side by side as Markdown tables.

  fast       --fast against the peers, on large workloads
  small      the same on small workloads, where the time to the first result counts
  checks     every check on, against --fast and unchecked PoCL, on large workloads
  oclgrind   every check on, against Oclgrind with all its checks, on small workloads
  threads    --fast on every core, against one thread
  overheads  launches, transfers and start-up
  steps      loops of short launches that pass their counter
  growth     what a long life leaves behind, and what ten times the input costs, with every check on
  recording  record, diff and replay, on the system's PoCL and with --fast

Each workload runs in a fresh process with empty caches. A crash, a finding or a wrong result shows as '-'.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import growth

HERE = Path(__file__).resolve().parent
LAUNCHER = str(HERE.parent / "build" / "bin" / "clscope")
WORKLOAD_FILES = {
    "basic": HERE / "workloads.py",
    "more": HERE / "more_workloads.py",
    "irregular": HERE / "irregular_workloads.py",
}
SUITES = ["fast", "small", "checks", "oclgrind", "threads", "overheads", "steps", "growth", "recording"]

Figures = dict[str, float]


@dataclass
class Runtime:
    label: str
    python: list[str]  # the command that starts a Python whose default device is this runtime's

    def run(self, cache: str, script: str, *arguments: object) -> str | None:
        """The script's last line, or None if it failed."""
        # Idle BLAS threads spin, and would take a core from whichever runtime is being timed.
        fixed = {"PYOPENCL_NO_CACHE": "1", "XDG_CACHE_HOME": cache, "OPENBLAS_NUM_THREADS": "1"}
        command = [*self.python, "-B", str(HERE / script), *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | fixed, stdout=subprocess.PIPE, text=True, check=False)
        return None if done.returncode else done.stdout.splitlines()[-1]

    def measure(self, script: str, *arguments: object, again: bool = False) -> Figures:
        """With `again`, a second process on the caches of the first gives the figure `warm`."""
        with tempfile.TemporaryDirectory() as cache:
            runs: list[Figures] = [json.loads(self.run(cache, script, *arguments) or "{}") for _ in range(1 + again)]
        if not all(figures and figures.get("ok", True) for figures in runs):
            return {}
        return runs[0] | ({"warm": runs[1]["first"]} if again else {})


def find_runtimes(conda: Path | None) -> dict[str, Runtime]:
    python = str(conda / "bin" / "python") if conda else sys.executable
    vendors = (conda or Path("/")) / "etc" / "OpenCL" / "vendors"
    runtimes = {
        "fast": Runtime("clscope --fast", [LAUNCHER, "run", "--fast", "--", python]),
        "serial": Runtime("one thread", [LAUNCHER, "run", "--fast", "--threads", "1", "--", python]),
        "check": Runtime("clscope", [LAUNCHER, "run", "--", python]),
        "oclgrind": Runtime("Oclgrind", ["oclgrind", "--data-races", "--uninitialized", sys.executable]),
    }
    for engine in ("auto", "jit"):
        runtimes[engine] = Runtime(engine, [LAUNCHER, "run", "--engine", engine, "--", python])
    for label in ("PoCL", "Intel"):
        for file in vendors.glob(f"{label.lower()}*.icd"):
            runtimes[label] = Runtime(label, ["env", f"OCL_ICD_VENDORS={file}", python])
    return runtimes


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row("---", *["--:"] * (len(titles) - 1))


def shown(value: float | None, scale: float = 1) -> str:
    return "-" if value is None else f"{float(f'{value * scale:.3g}'):,.10g}"


def speed_up(subject: float | None, peers: list[float | None]) -> float | None:
    return min(filter(None, peers)) / subject if subject and any(peers) else None


def compare(subject: Runtime, peers: list[Runtime], shown_too: list[Runtime], size: str, file: Path) -> bool:
    """Prints the table for one file of workloads. Returns whether the subject gave a right result on all."""
    runtimes = [subject, *peers, *shown_too]
    labels = [f"{runtime.label} (ms)" for runtime in runtimes]
    memories = ["MiB", "peers' MiB", *[f"{runtime.label} MiB" for runtime in shown_too]]
    print_header(f"{file.stem}, {size}", *labels, "speed-up", "first", "warm", "peers' first", *memories)
    ratios: dict[str, list[float]] = {"best": [], "first": []}
    failed = []
    for name in (subject.run(tempfile.gettempdir(), "harness.py", file, "list") or "").split():
        ours, *others = [
            runtime.measure("harness.py", file, size, name, again=runtime is subject) for runtime in runtimes
        ]
        theirs = {key: [figures.get(key) for figures in others[: len(peers)]] for key in ("best", "first", "memory")}
        least = {key: min(filter(None, values), default=None) for key, values in theirs.items()}
        print_row(
            name,
            *[shown(figures.get("best"), 1e3) for figures in (ours, *others)],
            shown(speed_up(ours.get("best"), theirs["best"])),
            *[shown(seconds, 1e3) for seconds in (ours.get("first"), ours.get("warm"), least["first"])],
            *[shown(figures.get("memory"), 2**-20) for figures in (ours, least)],
            *[shown(figures.get("memory"), 2**-20) for figures in others[len(peers) :]],
        )
        for key, values in ratios.items():
            values.extend(filter(None, [speed_up(ours.get(key), theirs[key])]))
        failed += [] if ours else [name]
    if ratios["best"]:
        print(
            f"\nSpeed-up over the faster peer: {shown(geometric_mean(ratios['best']))} by geometric mean of"
            f" {len(ratios['best'])}, {shown(min(ratios['best']))} at worst;"
            f" to the first result, {shown(geometric_mean(ratios['first']))}."
        )
    return bool(ratios["best"]) and not failed


def compare_microseconds(suite: str, runtimes: list[Runtime]) -> bool:
    results = [runtime.measure(f"{suite}.py") for runtime in runtimes]
    print_header(suite, *[f"{runtime.label} (µs)" for runtime in runtimes])
    for name in results[0]:
        print_row(name, *[shown(figures.get(name), 1e6) for figures in results])
    return bool(results[0])


def show_growth(runtimes: list[Runtime]) -> bool:
    results = []
    print_header("after a warm-up", "engine", "MiB gained", "threads gained", "files gained")
    for name, runtime in itertools.product(growth.ENDURANCE, runtimes):
        results.append(gained := runtime.measure("growth.py", name))
        print_row(name, runtime.label, shown(gained.get("memory"), 2**-20), gained.get("threads"), gained.get("files"))
    print_header("input", "engine", "CPU (s)", "ten times", "MiB", "ten times")
    for name, runtime in itertools.product(growth.SCALING, runtimes):
        results += (pair := [runtime.measure("growth.py", name, scale) for scale in (1, 10)])
        units = (("seconds", 1), ("memory", 2**-20))
        print_row(name, runtime.label, *[shown(figures.get(key), unit) for key, unit in units for figures in pair])
    return all(results)


def run_suite(suite: str, runtimes: dict[str, Runtime], files: list[Path]) -> bool:
    fast, check = runtimes["fast"], runtimes["check"]
    peers = [runtimes[label] for label in ("PoCL", "Intel") if label in runtimes]
    if suite == "recording":
        return subprocess.call([sys.executable, "-B", HERE / "recording.py"]) == 0
    if suite in ("overheads", "steps"):
        return compare_microseconds(suite, [fast, check, *peers])
    if suite == "growth":
        return show_growth([runtimes["auto"], runtimes["jit"]])
    subject, rivals, shown_too, size = {
        "fast": (fast, peers, [], "large"),
        "small": (fast, peers, [], "small"),
        "threads": (fast, [runtimes["serial"]], [], "large"),
        "checks": (check, peers[:1], [fast], "large"),
        "oclgrind": (check, [runtimes["oclgrind"]], [], "small"),
    }[suite]
    results = [compare(subject, rivals, shown_too, size, file) for file in files]
    return all(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", nargs="?", default="fast", choices=SUITES)
    parser.add_argument("--workloads", choices=list(WORKLOAD_FILES), help="only this file of workloads")
    parser.add_argument(
        "--conda",
        type=Path,
        metavar="FOLDER",
        help="an environment with conda-forge's pocl-cpu, intel-opencl-rt and pyopencl (default: the system's PoCL)",
    )
    options = parser.parse_args()
    files = [file for name, file in WORKLOAD_FILES.items() if options.workloads in (None, name)]
    sys.exit(not run_suite(options.suite, find_runtimes(options.conda), files))


if __name__ == "__main__":
    main()
