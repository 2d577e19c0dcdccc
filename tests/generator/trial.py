"""Runs the same kernels in several ways, and lists where the results or the findings are not what they must be."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from generator.bugs import BUGS
from support import LAUNCHER, ROOT, clean_environment
from support.launcher import read_findings

SECONDS_FOR_A_KERNEL = 120
WIDTHS = (0, 1, 2, 4, 8, 16, 32, 64)
REPORTED = ("kind", "detail", "message", "hint", "count", "location", "work_item", "related")


@dataclass(frozen=True)
class Style:
    """clscope's flags and vector width, or else the name of another platform."""

    flags: str = ""
    width: int = 0
    peer: str = ""

    def __str__(self):
        return self.peer or (f"CLSCOPE_VECTOR_WIDTH={self.width} " if self.width else "") + f"run {self.flags}"


REFERENCE = Style("--fast --engine interpreter")
PROCESSORS = ["x86-64", *(["x86-64-v3"] if "avx2" in Path("/proc/cpuinfo").read_text().split() else [])]
FAST_STYLES = [
    *(Style("--fast --engine jit", width) for width in WIDTHS),
    *(Style(f"--fast --engine jit --target-cpu {processor}") for processor in PROCESSORS),
]


def checked_styles(width):
    """They share their machine code through the cache, which `auto` must find empty to start in the interpreter."""
    return [
        Style("--engine interpreter --threads 1"),
        Style("--engine interpreter --threads 4"),
        Style("--engine auto --threads 4", width),
        Style("--engine jit --threads 1", width),
        Style("--engine jit --threads 4", width),
    ]


@dataclass(frozen=True)
class Case:
    seed: int
    bug: str = ""

    def __str__(self):
        return f"{self.seed}:{self.bug}" if self.bug else str(self.seed)


@dataclass
class Outcome:
    digests: dict = field(default_factory=dict)
    reached: bool = False
    marked: list = field(default_factory=list)
    findings: list = field(default_factory=list)
    failure: str = ""


def start(style, cases, folder):
    """Gives the outcomes up to and including the first kernel that ends the process."""
    report = folder / "findings.jsonl"
    report.unlink(missing_ok=True)
    command = [sys.executable, "-m", "generator.launching", style.peer or "clscope", *map(str, cases)]
    variables = {"PYTHONPATH": str(ROOT / "tests"), "PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"}
    variables |= {"XDG_CACHE_HOME": str(folder), "CUDA_CACHE_DISABLE": "1", "CLSCOPE_VECTOR_WIDTH": str(style.width)}
    # PoCL's default way with barriers miscompiles a few kernels in a hundred.
    variables["POCL_WORK_GROUP_METHOD"] = "cbs"
    if not style.peer:
        command = [LAUNCHER, "run", *style.flags.split(), "--report", report, "--log", os.devnull, "--", *command]
    command = ["timeout", "--signal=KILL", str(SECONDS_FOR_A_KERNEL * len(cases)), *command]
    environment = (dict(os.environ) if style.peer else clean_environment()) | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)

    outcomes = [Outcome(**json.loads(line)) for line in done.stdout.splitlines()]
    findings = read_findings(report)
    for case, outcome in zip(cases, outcomes, strict=False):
        own = [finding for finding in findings if finding["kernel"] in (f"k{case.seed}", None)]
        outcome.findings = [{key: finding[key] for key in REPORTED} for finding in own]
    if len(outcomes) < len(cases):
        outcomes.append(Outcome(failure=f"status {done.returncode}: {done.stderr[-2000:]}"))
    return outcomes


def run(style, cases, folder):
    outcomes = []
    while len(outcomes) < len(cases):
        outcomes += start(style, cases[len(outcomes) :], folder)
    return outcomes


def lines_of(finding):
    return {place["location"]["line"] for place in [finding, *finding["related"]]}


def is_right_verdict(case, outcome):
    if not outcome.reached:
        return not outcome.findings
    if len(outcome.findings) != 1:
        return False
    bug, [finding] = BUGS[case.bug], outcome.findings
    if finding["kind"] != bug.kind or finding["location"]["line"] not in outcome.marked:
        return False
    if bug.kind != "data-race":
        return True
    return lines_of(finding) == set(outcome.marked) and (finding["detail"] == "wrong-fence") == bug.is_wrong_fence


def fault_in(case, outcome, reference):
    if outcome.failure:
        return outcome.failure
    if not is_right_verdict(case, outcome):
        expected = f"one finding on lines {outcome.marked}" if outcome.reached else "no finding"
        found = [(f["kind"], f["detail"], sorted(lines_of(f)), f["message"]) for f in outcome.findings]
        return f"expected {expected}, but found {found}"
    if reference.failure:
        return None
    if outcome.findings != reference.findings and is_right_verdict(case, reference):
        pairs = zip(outcome.findings, reference.findings, strict=False)
        changes = [(key, ours[key], theirs[key]) for ours, theirs in pairs for key in ours if ours[key] != theirs[key]]
        return f"the report differs from the first style's: {changes}"
    buffers = [name for name, digest in outcome.digests.items() if digest != reference.digests[name]]
    if buffers and (not outcome.reached or BUGS[case.bug].fixes_results):
        return f"the results differ from the first style's in {', '.join(buffers)}"
    return None


def compare(cases, styles, folder):
    """Gives a line for each fault, and the outcomes in the first style, which the others must agree with."""
    outcomes = {style: run(style, cases, folder) for style in styles}
    faults = [
        f"{case} [{style}]: {fault}"
        for number, case in enumerate(cases)
        for style in styles
        if (fault := fault_in(case, outcomes[style][number], outcomes[styles[0]][number]))
    ]
    return faults, outcomes[styles[0]]
