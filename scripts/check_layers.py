"""Fails if a layer includes one above it, or if LLVM's headers are used outside the places meant for them."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("support", "recording", "compiler", "interpreter", "runtime", "debugger", "icd", "recorder", "tools")
LLVM_USERS = ("compiler/", "interpreter/", "runtime/findings/symbolizer.cpp")
LLVM_FOLDERS = ("llvm", "llvm-c", "clang")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([\w.-]+)/')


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


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path.cwd())) or None)
