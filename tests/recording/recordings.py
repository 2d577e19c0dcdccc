"""What the tests of recordings share."""

import json
import sys
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
POCL = ("--platform", "portable")


def record(clscope, folder, program, *flags, status=0, **options):
    """`program` is a command, or the text of a script."""
    if isinstance(program, str):
        program = [sys.executable, clscope.write("script.py", program).name]
    run = clscope("record", "-o", folder, *flags, "--", *program, **options)
    assert run.status == status, run.stderr
    return run


def entries(folder, kind):
    lines = [line for log in sorted(folder.glob("process-*.jsonl")) for line in log.read_text().split("\n")[:-1]]
    return [entry for entry in map(json.loads, lines) if entry["type"] == kind]


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def edit(path, change):
    """Calls `change` on each line's object, and leaves the lines without their checks."""
    objects = [json.loads(line) for line in path.read_text().splitlines()]
    for each in objects:
        each.pop("check", None)
        change(each)
    path.write_text("".join(json.dumps(each) + "\n" for each in objects))
