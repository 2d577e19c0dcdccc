import json
import shlex
import shutil
import sys

import pexpect
import pytest
from recordings import POCL, PROGRAMS, edit, entries, files_in, record
from zstandard import decompress

from support import FINDINGS_STATUS, LAUNCHER
from support.launcher import TIME_LIMIT, read_findings

RACY = '''
    from prelude import *
    PASSWORD = "swordfish"

    SOURCE = """
    #include "index.h"
    kernel void total(global int* values, local int* part) {
        int l = get_local_id(0);
        part[l] = values[l];
        values[l] = part[neighbour(l)];
    }
    kernel void overrun(global int* values) { store(values, 8); }
    """

    def main():
        program = cl.Program(ctx, SOURCE).build("-I headers")
        values = buffer(np.arange(8, dtype=np.int32))
        program.total(queue, (8,), (8,), values, cl.LocalMemory(32))
        program.overrun(queue, (1,), None, values)

    main()
'''
HEADER = """
    #define neighbour(l) ((l + 1) % 8)
    void store(global int* to, int i) { to[i] = to[i]; }
"""


@pytest.fixture(scope="module")
def racy(module_clscope):
    header = module_clscope.write("headers/index.h", HEADER)
    record(module_clscope, "racy", RACY, *POCL, env={"A_TOKEN": "hunter2"})
    header.unlink()
    (module_clscope.folder / "script.py").write_text("# Another program has taken its place.\n" * 30)
    return module_clscope


def test_an_output_does_not_replace_a_file_of_the_recording(racy):
    folder = racy.folder / "racy"
    files = [folder / "recording.json", folder / "process-1.jsonl", next((folder / "contents").iterdir())]
    for option, file in zip(["--log", "--report", "--trace"], files, strict=True):
        before = file.read_bytes()
        run = racy("replay", "racy", option, file)
        assert (run.status, "is part of a recording" in run.stderr, file.read_bytes()) == (2, True, before)


def test_replay_finds_the_bugs_of_a_deleted_program_on_its_own_lines(racy):
    run = racy("replay", "racy", "--report", "found.jsonl")
    race, overrun = read_findings(racy.folder / "found.jsonl")
    assert run.status == FINDINGS_STATUS
    assert (race["kind"], race["launch"], race["location"]["file"]) == ("data-race", 1, "script.py")
    assert {race["location"]["line"], race["related"][0]["location"]["line"]} == {8, 9}
    assert [(frame["line"], frame["function"]) for frame in race["host_stack"]] == [(17, "main"), (20, "<module>")]
    assert [overrun["location"][key] for key in ("file", "line")] == ["headers/index.h", 2]
    assert "values[l] = part[neighbour(l)];" in run.stderr
    assert "buffer created at " in run.stderr


def test_the_suggested_command_stops_on_the_race_in_the_debugger(racy):
    suggested = racy("replay", "racy", "--launch", "1").stderr.split("debug: clscope ")[1].splitlines()[0]
    run = racy(*shlex.split(suggested), "--batch", "-ex", "backtrace", "-ex", "print l", "-ex", "up")
    assert run.status == FINDINGS_STATUS
    assert "data-race" in run.stdout and "$1 = " in run.stdout
    assert "total (" in run.stdout and "main at script.py:17" in run.stdout.replace(" ()", "")
    assert "program.total(queue" in run.stdout


def test_breakpoints_and_a_prompt(racy):
    words = ["replay", "racy", "--debug", "--checks", "none"]
    child = pexpect.spawn(
        str(LAUNCHER), words, env=racy.environment | {"NO_COLOR": "1"}, cwd=racy.folder, timeout=TIME_LIMIT
    )
    for command in ("break script.py:8 item 3", "continue"):
        child.expect_exact("(clscope)")
        child.sendline(command)
    child.expect_exact("Breakpoint 1, total at script.py:8, work-item (3,0,0)")
    child.close()


def test_one_launch_keeps_its_number_and_fast_mode_checks_nothing(racy):
    racy("replay", "--launch", "2", "racy", "--report", "found.jsonl")
    assert [found["launch"] for found in read_findings(racy.folder / "found.jsonl")] == [2]
    assert racy("replay", "racy", "--launch", "1", "--fast").status == 0
    missing = racy("replay", "racy", "--launch", "3")
    assert (missing.status, "from 1 to 2" in missing.stderr) == (2, True)


def test_a_recording_is_small_and_keeps_no_secrets(racy):
    files = files_in(racy.folder / "racy")
    held = b"".join(decompress(path.read_bytes()) if path.suffix == ".zst" else path.read_bytes() for path in files)
    assert b"part[neighbour(l)]" in held and len(held) < 10_000
    assert b"hunter2" not in held and b"swordfish" not in held


def test_every_feature_runs_unchanged_and_agrees_between_devices(clscope):
    program = [sys.executable, PROGRAMS / "every_feature.py"]
    expected = clscope.execute(*program).stdout
    assert "in_threads" in expected
    for folder, flags in (("pocl", POCL), ("ours", ())):
        run = record(clscope, folder, program, *flags)
        assert (run.stdout, "clscope: " in run.stderr) == (expected, False)
        assert run.stderr.count("error: ") == (folder == "ours"), "the refused launch is the only finding"
    count = len(entries(clscope.folder / "ours", "result")) - 1
    assert clscope("diff", "pocl", "ours").stdout == f"the recordings agree in {count} launches\n"
    for folder, flags in (("pocl", ()), ("ours", POCL)):
        run = clscope("replay", folder, *flags)
        assert (run.status, run.stdout.split(": ")[-1]) == (0, "the outputs are as recorded\n"), run.stderr


UNWRITTEN = '''
    from prelude import *
    program = cl.Program(ctx, """
        kernel void clear(global int* a) { a[get_global_id(0)] = 0; }
        kernel void by_kernel(global const int* a, global int* b) { b[0] = a[3] + 1; b[1] = a[4] + 1; }
        kernel void by_host(global const int* a, global int* b) { b[0] = a[3] + 1; b[1] = a[4] + 1; }
    """).build()
    first, second, third, result = (cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 64) for _ in range(4))
    program.clear(queue, (4,), None, first)
    program.by_kernel(queue, (1,), None, first, result)
    cl.enqueue_copy(queue, second, np.zeros(4, np.int32))
    cl.enqueue_copy(queue, third, second)
    program.by_host(queue, (1,), None, third, result)
'''


def test_memory_that_was_never_written_replays_as_uninitialised(clscope):
    record(clscope, "pocl", UNWRITTEN, *POCL)
    clscope("replay", "pocl", "--report", "found.jsonl")
    found = read_findings(clscope.folder / "found.jsonl")
    assert [(each["kind"], each["kernel"]) for each in found] == [
        ("uninitialized-value", "by_kernel"),
        ("uninitialized-value", "by_host"),
    ]
    assert all(each["location"]["column"] > each["location"]["text"].index("b[1]") for each in found)
    # Alone, the second launch cannot know which zeros the first one wrote.
    assert [clscope("replay", "pocl", "--launch", number).status for number in (2, 3)] == [0, FINDINGS_STATUS]


PROCESSES = """
    import multiprocessing

    def work(step):
        from prelude import buffer, cl, ctx, np, queue
        add = cl.Program(ctx, "kernel void add(global int* a, int n) { a[0] += n; }").build().add
        values = buffer(np.zeros(1, np.int32))
        for _ in range(3):
            add(queue, (1,), None, values, np.int32(step))

    if __name__ == "__main__":
        import sys
        for method, step in zip(("fork", "spawn"), sys.argv[1:]):
            child = multiprocessing.get_context(method).Process(target=work, args=(int(step),))
            child.start()
            child.join()
        work(3)
        child = multiprocessing.get_context("fork").Process(target=work, args=(4,))
        child.start()
        child.join()
"""


def test_processes_share_one_numbering_and_may_run_in_any_order(clscope):
    script = clscope.write("script.py", PROCESSES)
    record(clscope, "one", [sys.executable, script, 1, 2])
    record(clscope, "other", [sys.executable, script, 2, 1])
    assert len(list(clscope.folder.glob("one/process-*"))) == 4
    assert [launch["launch"] for launch in entries(clscope.folder / "one", "launch")] == list(range(1, 13))
    assert clscope("diff", "one", "other").status == 0
    assert "replayed 12 launches" in clscope("replay", "one").stdout


CACHED = """
    from prelude import *
    program = cl.Program(ctx, "kernel void cached(global int* a) { a[1] = 0; }").build()
    program.cached(queue, (1,), None, buffer(np.zeros(1, np.int32)))
"""


def test_pyopencl_cache_does_not_hide_the_source(clscope):
    assert clscope.run(CACHED).kinds == ["out-of-bounds"]
    assert "out-of-bounds" in record(clscope, "ours", CACHED).stderr
    assert [program["kind"] for program in entries(clscope.folder / "ours", "program")] == ["source"]


OWN_CACHE = """
    from pathlib import Path
    from prelude import *
    cache = Path("kernel.bin")
    if not cache.exists():
        cache.write_bytes(cl.Program(ctx, "kernel void own(global int* a) { a[0] = 5; }").build().binaries[0])
    program = cl.Program(ctx, ctx.devices, [cache.read_bytes()]).build()
    program.own(queue, (1,), None, buffer(np.zeros(1, np.int32))).wait()
"""


def test_a_binary_has_its_source_once_it_was_built_under_the_recorder(clscope):
    record(clscope, "builds", OWN_CACHE, *POCL)
    record(clscope, "loads", OWN_CACHE, *POCL)
    assert clscope("replay", "loads").status == 0

    elsewhere = {"XDG_CACHE_HOME": str(clscope.folder / "empty")}
    assert "comes from a binary" in record(clscope, "blind", OWN_CACHE, *POCL, env=elsewhere).stderr
    refused = clscope("replay", "blind")
    assert (refused.status, "--platform 'Portable" in refused.stderr) == (2, True)
    assert "as recorded" in clscope("replay", "blind", *POCL).stdout


def test_the_store_of_sources_starts_afresh_when_it_is_full(clscope):
    cache = {"XDG_CACHE_HOME": str(clscope.folder / "own")}
    record(clscope, "first", OWN_CACHE, *POCL, env=cache)
    ballast = clscope.folder / "own/clscope/binary-sources/ballast"
    with ballast.open("wb") as sparse:
        sparse.truncate(256 << 20)
    (clscope.folder / "kernel.bin").unlink()
    record(clscope, "second", OWN_CACHE.replace("= 5", "= 6"), *POCL, env=cache)
    assert not ballast.exists()
    assert clscope("replay", "second").status == 0


@pytest.mark.parametrize("flags", [(), POCL])
def test_a_refused_rebuild_leaves_the_program_as_it_was(clscope, flags):
    script = """
        from prelude import *
        program = cl._cl._Program(ctx, "kernel void k(global int* out) { *out = N; }")
        program._build(b"-D N=1")
        attached = cl.Kernel(program, "k")
        try:
            program._build(b"-D N=2")
        except cl.LogicError:
            print(program.get_build_info(ctx.devices[0], cl.program_build_info.OPTIONS))
        cl.Kernel(program, "k")(queue, (1,), None, buffer(np.zeros(1, np.int32))).wait()
    """
    assert record(clscope, "kept", script, *flags, "--error-exitcode", "0").stdout == "-D N=1\n"
    assert clscope("replay", "kept").stdout.endswith("the outputs are as recorded\n")


def test_a_program_that_has_removed_its_working_folder_is_recorded(clscope):
    script = """
        import os, tempfile
        from prelude import *
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
        program = cl.Program(ctx, "kernel void k(global int* out) { *out = 3; }").build()
        program.k(queue, (1,), None, buffer(np.zeros(1, np.int32))).wait()
    """
    record(clscope, "homeless", script)
    assert clscope("replay", "homeless").stdout.endswith("the outputs are as recorded\n")


def test_launches_from_callbacks_clones_and_failed_events(clscope, compile_program):
    program = [compile_program(PROGRAMS / "callbacks.c"), "fail"]
    for folder, flags in (("pocl", POCL), ("ours", ())):
        assert record(clscope, folder, program, *flags).stdout == "111\n"
        launches = entries(clscope.folder / folder, "launch")
        assert [launch["arguments"][1]["bytes"] for launch in launches] == ["01000000", "0a000000", "64000000"]
    assert clscope("diff", "pocl", "ours").status == 0


def test_the_layer_is_small_and_has_both_entry_points(clscope):
    layer = LAUNCHER.parents[1] / "lib" / "libclscope_layer.so"
    symbols = clscope.execute("nm", "--demangle", layer).stdout
    assert "llvm::" not in symbols and " T clInitLayer\n" in symbols and " T clInitLayerWithProperties\n" in symbols


def test_device_options_come_back_in_the_replay(clscope):
    script = """
        from prelude import *
        source = "kernel void size(global uint* a) { a[0] = get_max_sub_group_size(); }"
        cl.Program(ctx, source).build().size(queue, (64,), (64,), buffer(np.zeros(1, np.uint32)))
    """
    record(clscope, "narrow", script, "--sub-group-size", "8")
    assert json.loads((clscope.folder / "narrow/recording.json").read_text())["complete"]
    assert "outputs are as recorded" in clscope("replay", "narrow").stdout
    assert (
        "a[0] is 8 in the recording and 16 in the replay" in clscope("replay", "narrow", "--sub-group-size=16").stdout
    )


def test_a_long_recording_shows_progress_on_a_terminal(clscope):
    script = """
        import time
        from prelude import *
        idle = cl.Program(ctx, "kernel void idle() {}").build().idle
        for pause in (2.1, 0):
            idle(queue, (1,), None)
            time.sleep(pause)
    """
    words = ["record", "-o", "long", "--", sys.executable, str(clscope.write("script.py", script))]
    shown = pexpect.spawn(str(LAUNCHER), words, env=clscope.environment, cwd=clscope.folder, timeout=TIME_LIMIT).read()
    assert b"recorded so far" in shown and b"recorded 2 launches in long" in shown


def test_a_source_joined_from_files_is_found_among_many(clscope):
    for number in range(20):
        other = f"kernel void other(global int* out) {{ out[get_global_id(0)] = {number}; }}\n"
        clscope.write(f"a{number}.cl", other * 300)
    clscope.write("lib/common.cl", b"\xef\xbb\xbf// caf\xe9\r\nint beyond(global int* p) { return p[9]; }\r\n")
    clscope.write("lib/main.cl", "kernel void joined(global int* out) {\n  out[get_global_id(0) + 5] = beyond(out);\n}")
    script = """
        import glob
        from prelude import *
        names = sorted(glob.glob("l*/*"))
        source = "".join(open(name, encoding="utf-8-sig", errors="replace").read() for name in names)
        cl.Program(ctx, source).build().joined(queue, (1,), None, buffer(np.zeros(1, np.int32)))
    """
    live = record(clscope, "joined", script).stderr
    shutil.rmtree(clscope.folder / "lib")
    for shown in (live, clscope("replay", "joined").stderr):
        assert "lib/common.cl:2:" in shown and "lib/main.cl:2:" in shown


def test_host_code_between_two_kernels_is_not_kept(clscope):
    script = """
        from prelude import *
        FIRST = "kernel void first(global int* out) { out[get_global_id(0)] = 1; }"
        PASSWORD = "swordfish"
        SECOND = "kernel void second(global int* out) { out[get_global_id(0)] = 2; }"
        cl.Program(ctx, FIRST + SECOND).build().first(queue, (1,), None, buffer(np.zeros(1, np.int32)))
    """
    record(clscope, "two", script)
    kept = b"".join(decompress(path.read_bytes()) for path in files_in(clscope.folder / "two/contents"))
    assert b"FIRST = " in kept and b"SECOND = " in kept and b"swordfish" not in kept


def test_includes_from_a_folder_with_a_space_replay_on_another_platform(clscope):
    header = clscope.write("mes données/inc/value.h", '#include \\\r\n  "seven.h"\r\n')
    clscope.write("mes données/inc/seven.h", "#define VALUE 7\n")
    script = """
        import os
        from prelude import *
        os.chdir("mes données")
        source = '#include "value.h"\\nkernel void k(global int* out) { *out = VALUE; }'
        cl.Program(ctx, source).build("-I inc").k(queue, (1,), None, buffer(np.zeros(1, np.int32)))
    """
    record(clscope, "spaced", script)
    shutil.rmtree(header.parent)
    assert clscope("replay", "spaced", *POCL).stdout.endswith("the outputs are as recorded\n")


def test_an_include_after_a_byte_order_mark_in_mid_text_is_kept(clscope):
    header = clscope.write("value.h", "#define VALUE 7\n")
    clscope.write("k.cl", b'\xef\xbb\xbf#include "value.h"\r\nkernel void k(global int* out) { *out = VALUE + N; }')
    script = """
        from prelude import *
        source = "#define N 1\\n" + open("k.cl", encoding="utf-8").read()
        cl.Program(ctx, source).build().k(queue, (1,), None, buffer(np.zeros(1, np.int32)))
    """
    record(clscope, "marked", script)
    header.unlink()
    run = clscope("replay", "marked")
    assert run.stdout.endswith("the outputs are as recorded\n"), run.stderr


def test_includes_that_macros_name_are_kept(clscope):
    headers = {"bare": "ONE 1", "two words.h": "TWO 2", "part_3.h": "THREE 3", "deep/four.h": "FOUR 4"}
    for name, definition in headers.items():
        clscope.write(f"inc/{name}", f"#define {definition}\n")
    clscope.write("out", "swordfish")
    source = """
        #define QUOTE(x) #x
        #define TEXT(x) QUOTE(x)
        #define PART(n) TEXT(part_##n.h)
        #define BARE <bare>
        #define SPACED "two words.h"
        #define RESULT out
        #include BARE
        #include SPACED
        #include PART(3)
        #include TEXT(FOLDER/four.h)
        kernel void k(global int* RESULT) { *RESULT = ONE + TWO + THREE + FOUR; }
    """
    script = f"""
        from prelude import *
        cl.Program(ctx, {source!r}).build("-I inc -D FOLDER=deep").k(queue, (1,), None, buffer(np.zeros(1, np.int32)))
    """
    record(clscope, "macros", script, *POCL)
    (program,) = entries(clscope.folder / "macros", "program")
    assert {file["path"].split("/inc/")[-1] for file in program["units"][0]["includes"]} == headers.keys()
    shutil.rmtree(clscope.folder / "inc")
    for flags in ((), POCL):
        assert clscope("replay", "macros", *flags).stdout.endswith("the outputs are as recorded\n")


def test_a_script_that_uses_the_package_is_recorded_on_another_platform(clscope):
    script = """
        import clscope
        from prelude import *
        with clscope.fast():
            cl.Program(ctx, "kernel void k() {}").build().k(queue, (1,), None)
        print(clscope.findings(), ctx.devices[0].platform.name)
    """
    assert record(clscope, "both", script, *POCL).stdout == "[] Portable Computing Language\n"


def test_a_launch_that_cannot_be_replayed_leaves_no_finding_in_the_next(clscope):
    script = """
        from prelude import *
        source = "kernel void clear(global int* a, int odd) { *a = 0; }"
        program = cl.Program(ctx, source + "kernel void use(global int* a) { if (*a) a[0] = 2; }").build()
        values = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 4)
        program.clear(queue, (1,), None, values, np.int32(0))
        program.use(queue, (1,), None, values)
    """

    def forget_value(entry):
        for argument in entry.get("arguments", [])[1:]:
            argument["kind"] = "unknown"

    record(clscope, "odd", script)
    edit(clscope.folder / "odd/process-1.jsonl", forget_value)
    edit(clscope.folder / "odd/recording.json", lambda manifest: manifest.pop("logs"))
    run = clscope("replay", "odd")
    assert "'clear', cannot be replayed" in run.stderr and "uninitialized" not in run.stderr
    assert run.stdout.startswith("replayed 1 of 2 launches")


def test_a_mapping_that_waits_behind_a_launch_is_left_alone(clscope):
    script = """
        from prelude import *
        increment = cl.Program(ctx, "kernel void increment(global int* a) { ++*a; }").build().increment
        values = buffer(np.zeros(1 << 17, np.int32))
        for _ in range(3):
            gate = cl.UserEvent(ctx)
            increment(queue, (1,), None, values, wait_for=[gate])
            mapped, done = cl.enqueue_map_buffer(queue, values, cl.map_flags.READ, 0, 1, np.int32, is_blocking=False)
            gate.set_status(0)
            done.wait()
            print(mapped[0])
            mapped.base.release(queue)
    """
    assert record(clscope, "mapping", script, *POCL).stdout == "1\n2\n3\n"
