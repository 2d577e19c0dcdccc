"""Runs every test on the finished build, and ends with one line of totals. Arguments go to pytest."""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from support import BUILD, KERNEL_CONFIGURATIONS, LIBRARY, ROOT, clean_environment
from support.sanitizers import sanitizer_environment, sanitizer_reports

PYTEST_FOUND_NO_TESTS = 5


def outcome(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None else "passed"


def tally(title, command, junit_flag, environment):
    print(f"== {title}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.xml")
        variables = clean_environment() | {"XDG_CACHE_HOME": scratch} | environment
        variables |= sanitizer_environment(scratch, is_instrumented=command[0] != sys.executable)
        status = subprocess.call([*command, f"{junit_flag}{results}"], cwd=ROOT, env=variables)
        cases = ElementTree.parse(results).iter("testcase") if results.exists() else []
        totals = Counter(map(outcome, cases))
        for report in sanitizer_reports(scratch):
            print(report)
            totals["failed"] += 1
    if status not in (0, PYTEST_FOUND_NO_TESTS) and not totals["failed"]:
        print(f"{title} ended with status {status}")
        totals["failed"] += 1
    return totals


def run_pytest(title, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile"]
    return tally(title, [*command, *arguments, *sys.argv[1:]], "--junitxml=", {})


def main():
    totals = Counter()
    if not sys.argv[1:]:
        for program in sorted(BUILD.glob("tests/*_tests")):
            command = [program, "--gtest_brief=1"]
            totals += tally(program.name, command, "--gtest_output=xml:", {"OCL_ICD_VENDORS": str(LIBRARY)})
    for configuration in KERNEL_CONFIGURATIONS:
        totals += run_pytest(f"kernels, {configuration}", "-m", "kernel", "--configuration", configuration)
    totals += run_pytest("programs", "-m", "not kernel")

    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
    return 1 if totals["failed"] or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
