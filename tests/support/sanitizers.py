"""Runs programs that are not instrumented themselves, such as Python, on a build with a sanitizer."""

from pathlib import Path

from support import BUILD

RUNTIME_NOTE = BUILD / "sanitizer_runtime.txt"
IS_SANITIZED = RUNTIME_NOTE.exists()


def sanitizer_environment(log_folder, is_instrumented=False):
    """Reports go to files, so that none is lost in a process whose output or status no test looks at."""
    if not IS_SANITIZED:
        return {}
    # Tests ask for more memory than there is.
    common = f"log_path={log_folder}/report:allocator_may_return_null=1"
    # LLVM's headers poison memory that its archives, which are not instrumented, use again. Python leaks at exit.
    address = f"allow_user_poisoning=0:detect_leaks={int(is_instrumented)}"
    threads = f"suppressions={Path(__file__).with_name('tsan_suppressions.txt')}:die_after_fork=0"
    return {
        "LD_PRELOAD": "" if is_instrumented else RUNTIME_NOTE.read_text(),
        "ASAN_OPTIONS": f"{common}:{address}",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:{threads}",
    }


def sanitizer_reports(log_folder):
    texts = (path.read_text(errors="replace") for path in sorted(Path(log_folder).glob("report.*")))
    return [text for text in texts if "SUMMARY:" in text or "CHECK failed" in text]
