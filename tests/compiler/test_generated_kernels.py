"""A quick slice of `./dev kernels`: correct kernels agree and stay silent, and planted bugs are found."""

import pytest

from generator.bugs import BUGS
from generator.trial import FAST_STYLES, REFERENCE, Case, Outcome, Style, checked_styles, compare, fault_in

KERNELS = 3


def test_the_interpreter_agrees_with_pocl(tmp_path, monkeypatch):
    monkeypatch.delenv("OCL_ICD_VENDORS")
    assert compare([Case(seed) for seed in range(KERNELS)], [REFERENCE, Style(peer="Portable")], tmp_path)[0] == []


@pytest.mark.parametrize("style", FAST_STYLES, ids=str)
def test_compiled_code_agrees_with_the_interpreter(tmp_path, style):
    first = KERNELS * FAST_STYLES.index(style)
    assert compare([Case(first + seed) for seed in range(KERNELS)], [REFERENCE, style], tmp_path)[0] == []


def test_checks_change_no_result_and_find_nothing(tmp_path):
    assert compare([Case(seed) for seed in range(100, 110)], [REFERENCE, *checked_styles(0)], tmp_path)[0] == []


def test_each_planted_bug_gives_just_its_finding(tmp_path):
    cases = [Case(seed, bug) for seed, bug in enumerate(BUGS, 200)]
    interpreted, *_, compiled = checked_styles(0)
    faults, outcomes = compare(cases, [interpreted, compiled], tmp_path)
    assert faults == []
    found = {finding["kind"] for outcome in outcomes for finding in outcome.findings}
    assert found == {bug.kind for bug in BUGS.values()}


def test_the_trial_notices_what_is_wrong():
    def found(kind, line):
        finding = {"kind": kind, "detail": "", "message": "", "location": {"line": line}, "related": []}
        return Outcome(reached=True, marked=[7], findings=[finding])

    planted, right = Case(1, "arithmetic"), found("undefined-arithmetic", 7)
    assert fault_in(planted, right, right) is None
    for wrong in (found("undefined-arithmetic", 8), found("out-of-bounds", 7), Outcome(reached=True)):
        assert "expected one finding" in fault_in(planted, wrong, right)
    assert "expected no finding" in fault_in(Case(1), Outcome(findings=right.findings), Outcome())
    assert "differ" in fault_in(Case(1), Outcome({"out": "1"}), Outcome({"out": "2"}))


@pytest.mark.parametrize(
    ("seed", "width"),
    [
        pytest.param(100036, 2, id="a lane is read back from a stored pair"),
        pytest.param(100476, 4, id="a switch has a case that its value cannot reach"),
        pytest.param(102267, 2, id="a struct's shadow is copied and then indexed"),
        pytest.param(103307, 16, id="an index is negative in the lanes that do not select it"),
        pytest.param(108116, 4, id="the proof shortens a leap one iteration at a time"),
        pytest.param(100923, 8, id="seven bytes are stored under an AVX-512 mask"),
    ],
)
def test_kernels_that_were_once_mishandled(tmp_path, seed, width):
    styles = [REFERENCE, Style("--fast --engine jit", width), checked_styles(width)[-1]]
    assert compare([Case(seed)], styles, tmp_path)[0] == []
