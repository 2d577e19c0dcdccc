"""Threads, forks, sudden ends, and caches, reports and terminals that let the program down."""

import json
import os
import shlex
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

from support import FINDINGS_STATUS, LAUNCHER
from support.launcher import TIME_LIMIT, read_findings
from support.sanitizers import skip_under_sanitizers

JIT = ("--engine", "jit")
BUG_THEN_SPIN = """
    kernel void first(global int* a) { a[8] = 1; }
    kernel void second(volatile global int* a) {
        a[9] = 1;
        while (a[0] == 0) {}
    }
"""


@pytest.fixture(scope="module")
def scenes(compile_program):
    return compile_program(Path(__file__).with_name("programs") / "hard_life.c", "-lOpenCL", "-pthread")


@pytest.fixture
def cache(clscope):
    """The folder of machine code, empty at first."""
    clscope.environment["XDG_CACHE_HOME"] = str(clscope.folder / "cache")
    return clscope.folder / "cache/clscope/jit"


def under(shell_line, command):
    return ["bash", "-c", f'{shell_line}; exec "$@"', "bash", *command]


def wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(clscope, *words):
    command = [LAUNCHER, "run", "--report", "found.jsonl", *words]
    return subprocess.Popen(command, cwd=clscope.folder, env=clscope.environment, stderr=subprocess.DEVNULL)


def program_of(launcher):
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children")
    wait_until(children.read_text)
    return int(children.read_text())


def catches(process, number):
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return int(fields["SigCgt"], 16) >> (number - 1) & 1


@pytest.mark.parametrize("engine", ["auto", "jit"])
@pytest.mark.parametrize("scene", ["threads", "fork", "exit", "handler"])
def test_a_busy_process(clscope, cache, scenes, scene, engine):
    run = clscope.run([scenes, scene], "--engine", engine, "--threads", "3")
    assert (run.status, run.stdout, run.stderr) == (0, "done\n", "")


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_a_thread_with_a_tiny_stack_can_build_launch_and_report(clscope, cache, scenes, engine):
    run = clscope.run([scenes, "small-stack"], "--engine", engine)
    assert (run.status, run.stdout, run.kinds) == (FINDINGS_STATUS, "done\n", ["out-of-bounds"])
    assert run.findings[0]["host_stack"][0]["function"] == "run"


@pytest.mark.parametrize("flags", [[], ["--fast"]], ids=["checked", "fast"])
def test_a_contexts_callback_hears_of_its_own_errors(clscope, scenes, flags):
    empty, foreign, done = clscope.run([scenes, "callback"], *flags).stdout.splitlines()
    assert empty.startswith("ours: clCreateBuffer: size is 0")
    assert foreign == "ours: clEnqueueReadBuffer: buffer belongs to another context (CL_INVALID_CONTEXT)"
    assert done == "done"


def test_a_multiprocessing_pool_uses_the_parents_kernel(clscope):
    run = clscope.run("""
        import multiprocessing
        from prelude import *
        double = cl.Program(ctx, "kernel void k(global int* a) { a[get_global_id(0)] *= 2; }").build().k
        def total(n):
            values = np.full(1 << 16, n, np.int32)
            memory = buffer(values)
            double(queue, values.shape, None, memory)
            cl.enqueue_copy(queue, values, memory)
            return int(values.sum()) >> 16
        total(0)
        with multiprocessing.get_context("fork").Pool(3) as pool:
            print(pool.map(total, range(6)))
    """)
    assert (run.status, run.stdout, run.stderr) == (0, "[0, 2, 4, 6, 8, 10]\n", "")


def test_processes_share_one_private_cache(clscope, cache, scenes):
    together = "".join(f"{shlex.quote(str(scenes))} threads & " for _ in range(3))
    run = clscope.run(["sh", "-c", f"umask 0; {together} wait"], *JIT)
    assert (run.status, run.stdout, run.stderr) == (0, "done\n" * 3, "")
    entries = list(cache.glob("llvmcache-*"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in (cache, cache.parent)} == {0o700}
    assert {stat.S_IMODE(path.stat().st_mode) for path in entries} == {0o600}


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: entry.write_bytes(b""),
        lambda entry: entry.write_bytes(entry.read_bytes()[:-100]),
        lambda entry: entry.write_bytes(entry.read_bytes()[:200] + b"\xcc" * (entry.stat().st_size - 200)),
    ],
    ids=["empty", "short", "overwritten"],
)
def test_a_damaged_cache_mends_itself(clscope, cache, buggy, damage):
    expected = clscope.run(buggy, *JIT)
    (entry,) = cache.glob("llvmcache-*")
    whole = entry.read_bytes()
    damage(entry)
    assert clscope.run(buggy, *JIT) == expected
    assert entry.read_bytes() == whole


@pytest.mark.parametrize(
    "setting",
    [
        "export XDG_CACHE_HOME=/proc",
        "export XDG_CACHE_HOME=/dev/null",
        "unset XDG_CACHE_HOME HOME",
        pytest.param("ulimit -f 0", marks=skip_under_sanitizers("their own log is a file")),
    ],
    ids=["read-only", "no folder", "no home", "full"],
)
def test_a_cache_that_takes_nothing_changes_nothing(clscope, cache, buggy, setting):
    run = clscope("run", *JIT, "--", *under(setting, buggy))
    assert run.status == FINDINGS_STATUS
    assert run.stderr.startswith("shift.cl:2:5: error: out-of-bounds")
    assert list(cache.glob("llvmcache-*")) == []


@pytest.mark.parametrize("name", ["out.jsonl", "out.sarif"])
def test_a_report_that_fills_its_disk_stays_valid(clscope, host, name):
    clscope.write("k.cl", "kernel void k(global int* a) {\n" + "a[8] = 0;\n" * 20 + "}")
    run = clscope("run", "--report", name, "--", *under("ulimit -f 4", [host, "k.cl"]))
    assert (run.status, run.stderr.count("error: out-of-bounds")) == (FINDINGS_STATUS, 20)
    assert run.stderr.count(f"{name}: File too large") == 1
    report = clscope.folder / name
    kept = json.loads(report.read_text())["runs"][0]["results"] if name == "out.sarif" else read_findings(report)
    assert 0 < len(kept) < 20


@pytest.mark.parametrize(
    "redirection", ["exec 2>&-", "exec 2> >(true); wait $!", "exec 2>/dev/full", "exec <&- >&- 2>&-"]
)
def test_findings_that_nobody_can_read_still_count(clscope, buggy, redirection):
    run = clscope.run(under(redirection, buggy))
    assert (run.status, run.kinds) == (FINDINGS_STATUS, ["out-of-bounds"])


def lines_found(clscope):
    return [finding["location"]["line"] for finding in read_findings(clscope.folder / "found.jsonl")]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
@skip_under_sanitizers("TSan holds back signals while machine code from the JIT runs", "tsan")
def test_a_kill_in_mid_launch_keeps_the_findings_so_far(clscope, host, number):
    clscope.write("k.cl", BUG_THEN_SPIN)
    with start(clscope, "--", host, "k.cl") as launcher:
        program = program_of(launcher)
        wait_until(lambda: catches(program, signal.SIGTERM))
        if number == signal.SIGKILL:
            wait_until(lambda: (clscope.folder / "found.jsonl").read_text().count("\n") == 2)
        os.kill(program, number)
        assert launcher.wait(TIME_LIMIT) == -number
    assert lines_found(clscope) == [1, 3]


def test_the_launcher_prints_what_a_killed_process_had_found(clscope, host):
    clscope.write("k.cl", "kernel void k(volatile global int* a) { a[9] = 1; while (a[0] == 0) {} }")
    script = '"$@" & until test -s found.jsonl; do sleep 0.01; done; kill -KILL $!; wait'
    run = clscope("run", "--report", "found.jsonl", "--", "sh", "-c", script, "sh", host, "k.cl")
    assert run.status == FINDINGS_STATUS
    assert "which had found this so far:\nk.cl:1:41: error: out-of-bounds: write of a[9]" in run.stderr
    assert lines_found(clscope) == [1]


def test_the_early_findings_of_a_launch_that_ends_leave_no_trace(clscope):
    script = """
        import ctypes, os, threading, time
        from prelude import *
        flag = np.int32([0])
        memory = cl.Buffer(ctx, cl.mem_flags.USE_HOST_PTR, hostbuf=flag)
        spin = cl.Program(ctx, "kernel void k(volatile global int* a) { a[9] = 1; while (*a == 0) {} }").build().k
        gate = cl.UserEvent(ctx)
        spin(queue, (4,), None, memory, wait_for=[gate])
        opener = ctypes.CDLL("libOpenCL.so.1").clSetUserEventStatus
        thread = threading.Thread(target=opener, args=(ctypes.c_void_p(gate.int_ptr), 0))
        thread.start()
        while os.path.getsize(os.environ["CLSCOPE_REPORT"]) == 0:
            time.sleep(0.01)
        flag[0] = 1
        thread.join()
    """
    run = clscope.run(script)
    assert [finding["count"] for finding in run.findings] == [4]
    assert run.stderr.count("error: out-of-bounds") == 1


@skip_under_sanitizers("TSan holds back signals while machine code from the JIT runs", "tsan")
@pytest.mark.parametrize("name", ["found.jsonl", "found.sarif"])
def test_the_final_findings_of_a_long_launch_replace_its_early_ones(clscope, host, name):
    clscope.write("k.cl", "kernel void k(volatile global int* a) { a[9] = 1;\n a[10] = 1; barrier(2); while (!*a) {} }")
    words = ["run", "--report", name, "--", str(host), "k.cl"]
    launcher = pexpect.spawn(str(LAUNCHER), words, cwd=clscope.folder, env=clscope.environment)
    for _ in range(2):
        launcher.expect("kernel 'k' is still running; so far, at k.cl", timeout=TIME_LIMIT)
    os.kill(program_of(launcher), signal.SIGTERM)
    launcher.expect(pexpect.EOF, timeout=TIME_LIMIT)
    text = (clscope.folder / name).read_text()
    found = json.loads(text)["runs"][0]["results"] if name.endswith(".sarif") else map(json.loads, text.splitlines())
    assert [finding.get("properties", finding)["count"] > 1 for finding in found] == [True, True]


def test_a_handler_that_is_set_during_a_long_launch_stays(clscope):
    script = """
        import ctypes, os, signal, threading, time
        from prelude import *
        flag = np.int32([0])
        memory = cl.Buffer(ctx, cl.mem_flags.USE_HOST_PTR, hostbuf=flag)
        spin = cl.Program(ctx, "kernel void k(volatile global int* a) { while (*a == 0) {} }").build().k
        gate = cl.UserEvent(ctx)
        spin(queue, (1,), None, memory, wait_for=[gate])
        opener = ctypes.CDLL("libOpenCL.so.1").clSetUserEventStatus
        thread = threading.Thread(target=opener, args=(ctypes.c_void_p(gate.int_ptr), 0))
        thread.start()
        while not int(open("/proc/self/status").read().split("SigCgt:")[1].split()[0], 16) >> signal.SIGTERM - 1 & 1:
            time.sleep(0.02)
        signal.signal(signal.SIGTERM, lambda *_: print("handled"))
        flag[0] = 1
        thread.join()
        queue.finish()
        os.kill(os.getpid(), signal.SIGTERM)
    """
    run = clscope.run(script)
    assert (run.status, run.stdout) == (0, "handled\n")


def test_a_program_may_leave_or_remove_its_folder(clscope):
    clscope.write("part.h", "void f(global int* a) { a[9] = 1; }")
    script = """
        import os
        from prelude import *
        kernel = cl.Program(ctx, '#include "part.h"\\nkernel void k(global int* a) { f(a); }').build(cache_dir=False).k
        os.mkdir("gone")
        os.chdir("gone")
        os.rmdir("../gone")
        kernel(queue, (1,), None, buffer(np.int32([0])))
        print(cl.Program(ctx, "kernel void built() {}").build(cache_dir=False).kernel_names)
    """
    run = clscope.run(script)
    assert [finding["location"]["file"] for finding in run.findings] == [str(clscope.folder / "part.h")]
    assert run.stdout == "built\n"


def test_an_unknown_processor_is_refused_before_any_build(clscope, correct):
    run = clscope.run(correct, "--target-cpu", "abacus")
    no_device = 4
    assert (run.status, run.stderr.count("'abacus' is no x86-64 processor")) == (no_device, 1)


@skip_under_sanitizers("their own log is a file")
def test_a_run_keeps_no_socket_or_file_open(clscope, host):
    clscope.write("k.cl", BUG_THEN_SPIN)
    with start(clscope, *JIT, "--", host, "k.cl") as launcher:
        program = program_of(launcher)
        wait_until(lambda: catches(program, signal.SIGTERM))
        files = [
            path.readlink()
            for pid in (launcher.pid, program)
            for path in Path(f"/proc/{pid}/fd").iterdir()
            if int(path.name) > 2
        ]
        launcher.terminate()
    assert files == []


@pytest.mark.parametrize("ignores_hangup", [False, True])
def test_a_terminal_that_closes_under_the_prompt_leaves_no_process(clscope, buggy, ignores_hangup):
    command = [LAUNCHER, "debug", "--report", "found.jsonl", "--", *buggy]
    words = under("trap '' HUP" if ignores_hangup else ":", map(str, command))
    terminal = pexpect.spawn(words[0], words[1:], cwd=clscope.folder, env=clscope.environment, timeout=TIME_LIMIT)
    terminal.expect_exact("(clscope) ")
    program = program_of(terminal)
    terminal.ptyproc.fileobj.close()
    wait_until(lambda: not terminal.isalive())
    assert not Path(f"/proc/{program}").exists()


def test_python_exits_while_its_daemon_thread_waits_inside_a_call(clscope):
    script = clscope.write(
        "script.py",
        """
        import ctypes, threading
        from prelude import *
        opencl, started = ctypes.CDLL("libOpenCL.so.1"), threading.Event()
        def work():
            while True:
                opencl.clEnqueueMarkerWithWaitList(ctypes.c_void_p(queue.int_ptr), 0, None, None)
                started.set()
        for _ in range(8):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
        """,
    )
    run = clscope.run([sys.executable, script])
    assert (run.status, run.stderr) == (0, "")
