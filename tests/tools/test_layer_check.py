import sys

from support import ROOT


def test_the_layer_check_names_each_stray_include(clscope):
    clscope.write("compiler/fine.cpp", '#include "support/text.h"\n#include <llvm/IR/Module.h>\n')
    clscope.write("compiler/upward.h", '#pragma once\n#include "runtime/nd_range.h"\n')
    clscope.write("icd/heavy.cpp", "#include <llvm/IR/Module.h>\n")
    run = clscope.execute(sys.executable, ROOT / "scripts/check_layers.py")
    assert run.status == 1
    assert [line.split(": ")[0] for line in run.stderr.splitlines()] == ["compiler/upward.h:2", "icd/heavy.cpp:1"]


def test_the_layer_check_finds_two_types_of_one_name(clscope):
    for path, namespace in {"compiler/a.h": "compiler", "compiler/b.h": "compiler", "runtime/c.h": "runtime"}.items():
        clscope.write(path, f"namespace clscope::{namespace} {{\nstruct Place;\nstruct Place {{}};\n}}\n")
    run = clscope.execute(sys.executable, ROOT / "scripts/check_layers.py")
    assert (run.status, run.stderr) == (1, "compiler/b.h:3: compiler/a.h defines Place too\n")
