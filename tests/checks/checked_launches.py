"""What the in-process tests of the checks share."""

import os

import pytest

only_when_checked = pytest.mark.skipif(os.environ["CLSCOPE_MODE"] != "check", reason="the kernels are wrong")

# Nothing can be proved of ids that pass through memory, so every check runs.
HIDDEN_IDS = """
size_t hidden(size_t id) { volatile size_t copy = id; return copy; }
#define get_local_id(d) hidden(get_local_id(d))
#define get_global_id(d) hidden(get_global_id(d))
#define get_group_id(d) hidden(get_group_id(d))
"""
