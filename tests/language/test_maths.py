import sys
from pathlib import Path

import numpy as np
import pytest
from array_kernels import FLOATS, bits
from maths_cases import CASES, errors_in_ulps, inputs_for


@pytest.fixture(scope="module")
def results(module_clscope):
    """By engine, then by type: a row for each case."""
    saved = {}
    for engine in ("interpreter", "jit"):
        script = [sys.executable, Path(__file__).with_name("maths_cases.py"), engine]
        run = module_clscope.run(script, "--fast", "--engine", engine)
        assert run.status == 0, run.stderr
        saved[engine] = dict(np.load(module_clscope.folder / f"{engine}.npz"))
    return saved


@pytest.mark.parametrize("type_name", FLOATS)
def test_functions_stay_within_their_limits(results, type_name):
    inputs = inputs_for(type_name)
    for expression, got in zip(CASES, results["interpreter"][type_name], strict=True):
        errors = errors_in_ulps(expression, got, inputs)
        worst = errors.argmax()
        limit = min(CASES[expression][0], 1) if type_name == "half" else CASES[expression][0]
        # The slack is for the reference's own rounding.
        assert errors[worst] <= limit * 1.001, (expression, {name: a[worst] for name, a in inputs.items()}, got[worst])


@pytest.mark.parametrize("type_name", FLOATS)
def test_both_engines_give_the_same_bits(results, type_name):
    pairs = zip(CASES, results["interpreter"][type_name], results["jit"][type_name], strict=True)
    assert [expression for expression, a, b in pairs if not np.array_equal(bits(a), bits(b))] == []
