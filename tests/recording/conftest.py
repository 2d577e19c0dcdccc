import shutil
import subprocess
from pathlib import Path

import pytest
from recordings import PROGRAMS


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    def compile_c(name, *flags):
        output = tmp_path_factory.mktemp("programs") / Path(name).stem
        subprocess.run(["clang-22", "-g", PROGRAMS / name, "-o", output, *(flags or ["-lOpenCL"])], check=True)
        return output

    return compile_c


@pytest.fixture(scope="session")
def steps(compile_c):
    return compile_c("steps.c")


@pytest.fixture
def version_1(clscope):
    """A copy of a recording that every later release must open: every_feature.py on PoCL."""
    return shutil.copytree(Path(__file__).with_name("version_1"), clscope.folder / "version_1")
