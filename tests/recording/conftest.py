import shutil
from pathlib import Path

import pytest
from recordings import PROGRAMS


@pytest.fixture(scope="session")
def steps(compile_program):
    return compile_program(PROGRAMS / "steps.c")


@pytest.fixture
def version_1(clscope):
    """A copy of a recording that every later release must open: every_feature.py on PoCL."""
    return shutil.copytree(Path(__file__).with_name("version_1"), clscope.folder / "version_1")
