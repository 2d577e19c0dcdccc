"""Fails if a layer includes one above it, if LLVM's headers are used outside the places meant for them, or if two
headers define a type of one name, whose inline members the linker would mix up without a word."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("support", "recording", "compiler", "interpreter", "runtime", "debugger", "icd", "recorder", "tools")
LLVM_USERS = ("compiler/", "interpreter/", "runtime/findings/symbolizer.cpp")
LLVM_FOLDERS = ("llvm", "llvm-c", "clang")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([\w.-]+)/')
NAMESPACE = re.compile(r"namespace (\S+) \{")
TYPE = re.compile(r"(?:struct|class|enum class|enum) (\w+) [^;]*\{")


def fault(path: str, included: str) -> str | None:
    layer = path.partition("/")[0]
    if included == "..":
        return "name the header from the root of the repository"
    if included in LAYERS[LAYERS.index(layer) + 1 :]:
        return f"{layer} may not include {included}, which lies above it"
    if included in LLVM_FOLDERS and not path.startswith(LLVM_USERS):
        return "LLVM's headers stay inside compiler/ and interpreter/"
    return None


def faults(root: Path) -> Iterator[str]:
    for file in sorted(file for layer in LAYERS for file in root.glob(f"{layer}/**/*")):
        if file.suffix not in (".h", ".cpp"):
            continue
        path = file.relative_to(root).as_posix()
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if (include := INCLUDE.match(line)) and (message := fault(path, include[1])):
                yield f"{path}:{number}: {message}"


def name_clashes(root: Path) -> Iterator[str]:
    defined_in: dict[str, str] = {}
    for header in sorted(header for layer in LAYERS for header in root.glob(f"{layer}/**/*.h")):
        path = header.relative_to(root).as_posix()
        namespace = ""
        for number, line in enumerate(header.read_text().splitlines(), 1):
            if opened := NAMESPACE.match(line):
                namespace = opened[1]
            elif (found := TYPE.match(line)) and (
                first := defined_in.setdefault(f"{namespace}::{found[1]}", path)
            ) != path:
                yield f"{path}:{number}: {first} defines {found[1]} too"


if __name__ == "__main__":
    sys.exit("\n".join([*faults(Path.cwd()), *name_clashes(Path.cwd())]) or None)
