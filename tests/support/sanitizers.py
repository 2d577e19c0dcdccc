"""Runs programs that are not instrumented themselves, such as Python, on a build with a sanitizer."""

from pathlib import Path

import pytest

from support import BUILD

RUNTIME_NOTE = BUILD / "sanitizer_runtime.txt"
SUPPRESSIONS = Path(__file__).with_name("suppressions")


def skip_under_sanitizers(reason, only=""):
    return pytest.mark.skipif(RUNTIME_NOTE.exists() and only in Path(RUNTIME_NOTE.read_text()).name, reason=reason)


def sanitizer_environment(log_folder, is_instrumented=False):
    """Reports go to files, so that none is lost in a process whose output or status no test looks at."""
    if not RUNTIME_NOTE.exists():
        return {}
    # Tests ask for more memory than there is, and crash other drivers on purpose. Python sets its own signal stack.
    common = f"log_path={log_folder}/report:allocator_may_return_null=1:handle_segv=0:use_sigaltstack=0"
    # LLVM's headers poison memory that its archives, which are not instrumented, use again.
    address = f"suppressions={SUPPRESSIONS}/asan.txt:allow_user_poisoning=0:malloc_context_size=10"
    if not is_instrumented:
        # Python does not free everything at exit, and troff frees what it got from `new`.
        address += ":detect_leaks=0:alloc_dealloc_mismatch=0"
    return {
        "LD_PRELOAD": "" if is_instrumented else RUNTIME_NOTE.read_text(),
        "ASAN_OPTIONS": f"{common}:{address}",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:suppressions={SUPPRESSIONS}/tsan.txt:die_after_fork=0",
    }


def sanitizer_reports(log_folder):
    texts = (path.read_text(errors="replace") for path in sorted(Path(log_folder).glob("report.*")))
    return [text for text in texts if "SUMMARY:" in text or "CHECK failed" in text]
