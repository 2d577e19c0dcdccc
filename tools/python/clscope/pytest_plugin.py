"""`pytest --clscope`: runs the tests on the clscope device, and fails each test that causes a finding."""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from clscope._findings import Finding, findings, start_afresh, take_recent
from clscope._library import Mode, full_kind, installed_file, launcher_folder, library, override_mode

MARKER = "clscope_expect"
EXPECTED = pytest.StashKey[set[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("clscope").addoption(
        "--clscope", action="store_true", help="run OpenCL on the clscope device, and fail tests that cause a finding"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # The OpenCL loader reads its variables once, which may be while a conftest.py is imported.
    if early_config.known_args_namespace.clscope:
        _choose_platform(early_config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{MARKER}(*kinds): under --clscope, the test must cause findings of these kinds"
    )
    if config.getoption("clscope"):
        _choose_platform(config)
        config.pluginmanager.register(FindingJudge(debugging=config.getoption("usepdb", False)))


def _choose_platform(config: pytest.Config) -> None:
    """Does what the launcher does. An xdist worker joins its controller's run, with a status file of its own."""
    folder = launcher_folder()
    if folder is None:
        scratch = tempfile.TemporaryDirectory(prefix="clscope-")
        config.add_cleanup(scratch.cleanup)
        folder = Path(scratch.name)
        (folder / "clscope.icd").write_text(f"{installed_file('lib/libclscope.so')}\n")
    os.environ.pop("OCL_ICD_FILENAMES", None)
    os.environ.update(
        OCL_ICD_VENDORS=f"{folder}/",
        PYOPENCL_CTX="clscope",
        PYOPENCL_TEST="clscope",
        CLSCOPE_STATUS_FILE=str(folder / f"failed-{os.getpid()}"),
    )


class FindingJudge:
    def __init__(self, debugging: bool) -> None:
        if not library().clscope_platform():
            raise pytest.UsageError("--clscope: a CLSCOPE_* variable has a bad value")
        self._status_file = Path(os.environ["CLSCOPE_STATUS_FILE"])
        self._debugging = debugging
        self._outside_tests: list[str] = []
        library().clscope_keep_findings_quiet()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._note_findings_outside_tests()
        start_afresh()
        try:
            item.stash[EXPECTED] = {full_kind(str(kind)) for mark in item.iter_markers(MARKER) for kind in mark.args}
        except ValueError as error:
            raise pytest.fail.Exception(f"{MARKER}: {error}", pytrace=False) from None
        if self._debugging:
            library().clscope_stop_at_next_launch(False)
            override_mode(Mode.UNCHANGED if item.stash[EXPECTED] else Mode.DEBUG)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        recent = take_recent()
        own_failure = call.excinfo
        complaint = self._complaint(item, recent, ran_to_end=call.when == "call" and own_failure is None)
        fails_it = complaint and (own_failure is None or own_failure.errisinstance(pytest.skip.Exception))
        if fails_it:
            # As an exception, it gets the treatment of any other failure from xfail and the reporters.
            call.excinfo = pytest.CallInfo.from_call(lambda: pytest.fail(complaint, pytrace=False), call.when).excinfo
        report = (yield).get_result()
        call.excinfo = own_failure
        if not fails_it and (complaint or recent):
            report.sections.append(("clscope findings", complaint or _joined(recent, item)))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._note_findings_outside_tests()
        if self._outside_tests and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["clscope"] = self._outside_tests

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._outside_tests += getattr(node, "workeroutput", {}).get("clscope", [])

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._outside_tests:
            terminalreporter.section("clscope findings outside any test", red=True)
            terminalreporter.line("\n".join(dict.fromkeys(self._outside_tests)))

    def _note_findings_outside_tests(self) -> None:
        self._outside_tests += [str(finding) for finding in take_recent()]
        self._status_file.unlink(missing_ok=True)

    def _complaint(self, item: pytest.Item, recent: list[Finding], ran_to_end: bool) -> str:
        expected = item.stash.get(EXPECTED, set[str]())
        child_failed = self._status_file.exists() and not recent
        self._status_file.unlink(missing_ok=True)

        if unexpected := [finding for finding in recent if finding.kind not in expected]:
            return _joined(unexpected, item)
        if child_failed and not expected:
            return "clscope: a process that this test started had a finding, which it printed on its stderr"
        missing = expected - {finding.kind for finding in findings()}
        if ran_to_end and missing and not child_failed:
            return f"clscope: expected a finding of kind {', '.join(sorted(missing))}, but there was none"
        return ""


def _joined(found: list[Finding], item: pytest.Item) -> str:
    """The library would suggest running this whole process again, which may be an xdist worker."""
    command = f"  debug: pytest --clscope --pdb {shlex.quote(item.config.cwd_relative_nodeid(item.nodeid))}"
    lines = [line for finding in found for line in str(finding).split("\n")]
    return "\n".join(command if line.startswith("  debug: ") else line for line in lines)
