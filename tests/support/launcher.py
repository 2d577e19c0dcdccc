"""Runs programs under the launcher, as a user would."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from support import LAUNCHER, PYTHON_PACKAGES, clean_environment

TIME_LIMIT = 180


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    findings: list = field(default_factory=list)

    @property
    def kinds(self):
        return [finding["kind"] for finding in self.findings]


def read_findings(report):
    return [json.loads(line) for line in report.read_text().splitlines()] if report.exists() else []


class Launcher:
    """Works in one folder. Scripts may import `prelude`, which has `cl`, `np`, `ctx`, `queue` and `buffer`."""

    def __init__(self, folder):
        self.folder = folder
        paths = [Path(__file__).parent / "scripts", PYTHON_PACKAGES]
        self.environment = clean_environment() | {"PYTHONPATH": os.pathsep.join(map(str, paths))}

    def write(self, name, content):
        """Saves bytes as they are, and text without its indentation and its first empty line."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def execute(self, *command, env=None, stdin=""):
        """Runs any command, without the launcher."""
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=self.environment | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT,
            start_new_session=True,
            check=False,
        )
        return Run(done.returncode, done.stdout, done.stderr)

    def __call__(self, *words, **options):
        return self.execute(LAUNCHER, *words, **options)

    def run(self, program, *flags, command="run", **options):
        """`program` is a Python script's text (saved as script.py), its Path, or a command as a list."""
        if isinstance(program, str):
            program = Path(self.write("script.py", program).name)
        if isinstance(program, Path):
            program = [sys.executable, program]
        report = self.folder / "findings.jsonl"
        run = self(command, "--report", report, *flags, "--", *program, **options)
        run.findings = read_findings(report)
        return run

    def debug(self, program, *commands, flags=(), **options):
        """Runs debugger commands with --batch."""
        words = [word for command in commands for word in ("-ex", command)]
        return self.run(program, "--batch", *words, *flags, command="debug", **options)
