"""Breakpoints, watchpoints and the other ways to stop."""

import pytest
from debugging import REDUCTION, SUMS, Transcript, launching, line_of

ENGINES = pytest.mark.parametrize("engine", ["interpreter", "jit"])


def test_break_step_over_a_barrier_and_print_on_cold_and_warm_caches(clscope, tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    for _ in ("cold", "warm"):
        said = Transcript(clscope, REDUCTION, "b @barrier item 13", "c", "n", "p part[7]", "p l", env=cache)
        assert said.stops == ["Breakpoint 1, sum at @barrier, work-item (13,0,0)", "sum at @for, work-item (13,0,0)"]
        assert "barrier(CLK_LOCAL_MEM_FENCE);" in said["c"]
        assert (said.value("p part[7]"), said.value("p l")) == ("225", "5")
        assert said.output.endswith(SUMS)
        assert (said.run.status, said.run.stderr) == (0, "")
        assert list((tmp_path / "cache" / "pyopencl").rglob("binary"))


def test_the_first_stop_is_the_entry_and_a_breakpoint_there_is_still_hit(clscope):
    said = Transcript(clscope, REDUCTION, "break sum", "continue", "continue", "continue 3")
    assert "Launch 1 of kernel 'sum': global size 32, local size 8" in said.entry
    assert "sum at @first, work-item (0,0,0)" in said.entry
    assert said.places == ["@first 0", "@first 1", "@first 4"]


@ENGINES
def test_conditions_and_filters(clscope, engine):
    said = Transcript(
        clscope,
        REDUCTION,
        "break script.py:@add if get_global_id(0) == 9 && s == 2",
        "tbreak square group 2",
        "break @for if s == 1 && part[l] == -primes[l % 4]",
        "break @store if values[get_global_id(0)] == 24",
        *["c"] * 5,
        flags=["--engine", engine],
    )
    assert said.stops == [
        "Breakpoint 1, sum at @add, work-item (9,0,0)",
        "Temporary breakpoint 2, square at @square, work-item (16,0,0)",
        "Breakpoint 4, sum at @store, work-item (24,0,0)",
    ]
    assert SUMS in said.output
    assert "Breakpoint 3 (@for) was never hit" in said.output


@ENGINES
def test_a_condition_that_fails_stops_with_its_error(clscope, engine):
    condition = "break @load if values[get_global_id(0) + 4] < 0"
    said = Transcript(clscope, REDUCTION, "break @load if nope", condition, "c", flags=["--engine", engine])
    assert said[0] == "Error: use of undeclared identifier 'nope'\n"
    assert said.places == ["@load 28"]
    assert "out of bounds" in said["c"]


def test_managing_breakpoints(clscope):
    said = Transcript(
        clscope,
        REDUCTION,
        *["b @blank", "b @load", "disable 2", "c", "enable", "condition 2 l == 3", "delete 1", "c"],
        *["info breakpoints", "delete 7", "delete", "i b"],
    )
    assert said[0] == f"Breakpoint 1 at @for (moved from line {line_of(REDUCTION, 'blank')}, which has no code)\n"
    assert said.places == ["@for 0", "@load 11"]
    assert " ".join(said["info breakpoints"].splitlines()[1].split()) == "2 breakpoint yes 1 @load if l == 3"
    assert said["delete 7"] == "Error: there is no breakpoint number 7\n"
    assert said["i b"] == "No breakpoints or watchpoints.\n"


def test_a_breakpoint_waits_for_its_program(clscope):
    script = '''
        from prelude import cl, np, ctx, queue, buffer
        data = buffer(np.zeros(4, np.int32))
        cl.Program(ctx, "kernel void early(global int *a) { *a = 1; }").build().early(queue, (1,), None, data)
        cl.Program(ctx, """
            kernel void late(global int *a) {
                // blank
                a[get_global_id(0)] += 1;  // add
            }""").build().late(queue, (4,), None, data)
    '''
    said = Transcript(clscope, script, "break @blank item 2", "break missing", "continue")
    assert "pending" in said[0]
    assert "moves to @add" in said["continue"]
    assert said.stops == ["Breakpoint 1, late at @add, work-item (2,0,0)"]
    assert "Breakpoint 2 (missing) was never hit" in said.output


@ENGINES
def test_watchpoints_in_each_address_space(clscope, engine):
    said = Transcript(
        clscope,
        REDUCTION,
        *["watch body.v.y", "c", "watch part[3] if part[3] > 1000", "watch sums[2]", "rwatch values[17]"],
        *["c", "c", "c", "delete 2", "watch sums[0]@4", "continue"],
        flags=["--engine", engine],
    )
    assert said.stops == [
        "Watchpoint 1, sum at @body, work-item (0,0,0)",
        "Read watchpoint 4, sum at @load, work-item (17,0,0)",
        "Watchpoint 3, sum at @store, work-item (16,0,0)",
        "Watchpoint 2, sum at @add, work-item (27,0,0)",
        "Watchpoint 5, sum at @store, work-item (24,0,0)",
    ]
    assert "values[17]: value = 17" in said[5]
    assert "sums[2]: old value = 0, new value = 3084" in said[6]
    assert "[3]: old value = 0, new value = 6092" in said["continue"]


def test_a_watch_on_a_buffer_holds_in_later_launches(clscope):
    script = launching(
        """
        kernel void first(global int *a) { int i = a[0]; }
        kernel void second(global int *a) {
            a[get_global_id(0)] *= 3;  // triple
        }""",
        "first",
        "second",
    )
    said = Transcript(clscope, script, "watch a[5]", "watch a[1] + 1", "c")
    assert "is not in memory" in said[1]
    assert said.stops == ["Watchpoint 1, second at @triple, work-item (5,0,0)"]


def test_dprintf_prints_once_even_after_going_back(clscope):
    dprintf = r'dprintf @store if part[0] > 1000, "group %d has %.0f\n", (int)get_group_id(0), part[0]'
    said = Transcript(clscope, REDUCTION, dprintf, "b @end item 16", "c", "rc", "c")
    printed = [line for line in said.output.splitlines() if line.startswith("group")]
    assert printed == ["group 1 has 1100", "group 2 has 3084", "group 3 has 6092"]


def test_a_users_file_may_have_a_space_in_its_name_and_pyopencl_in_its_path(clscope):
    clscope.write("demo/pyopencl/my kernel.cl", "kernel void k(global int *a) {\n  int i = 7;\n  a[0];\n}\n")
    script = launching('#include "demo/pyopencl/my kernel.cl"\n', size=1, width=1)
    said = Transcript(clscope, script, r'dprintf "my kernel.cl":3, "i is %d\n", i', "break 4", "c")
    assert said["break 4"] == "Breakpoint 2 at demo/pyopencl/my kernel.cl:4\n"
    assert said["c"].startswith("i is 7\n")


def test_a_place_may_be_pasted_from_a_finding(clscope, buggy):
    run = clscope.debug(buggy, "break shift.cl:2:5", "break shift.cl:2:5:")
    assert "Breakpoint 1 at shift.cl:2\nBreakpoint 2 at shift.cl:2\n" in run.stdout


def test_a_member_may_be_named_like_a_vector_component(clscope):
    script = launching("""
        kernel void k(global int *a) {
            struct { global int *x; } s = {a + get_global_id(0)};
            *s.x += 5;  // add
        }""")
    said = Transcript(clscope, script, "next", "watch *s.x", "c")
    assert said.stops[1] == "Watchpoint 1, k at @add, work-item (0,0,0)"


def test_catch_launch_and_pyopencls_own_kernels(clscope):
    script = """
        import pyopencl.array
        from prelude import cl, np, ctx, queue
        data = cl.array.zeros(queue, 4, np.int32) + 1
        source = "kernel void up(global int *a) { a[0]++; } kernel void down(global int *a) { a[0]--; }"
        program = cl.Program(ctx, source).build()
        for kernel in (program.up, program.up, program.down, program.up):
            kernel(queue, (1,), None, data.data)
    """
    said = Transcript(clscope, script, "catch launch d*", "c", "p a[0]", "catch launch", "continue")
    assert "kernel 'up'" in said.entry
    assert [stop.split(" at ")[0] for stop in said.stops] == ["Catchpoint 1, down", "Catchpoint 2, up"]
    assert said.value("p a[0]") == "3"


def test_commands_that_are_left_when_the_program_ends(clscope):
    run = clscope.debug(REDUCTION, "break square item 3", "c", "c", "print v", "info breakpoints", "next")
    assert run.stdout.splitlines()[-2].split()[:4] == ["1", "breakpoint", "yes", "1"]
    assert run.stdout.endswith("The program ended before these commands: print v; next\n")


def test_detach_lets_the_program_finish_and_quit_ends_it(clscope):
    detached = Transcript(clscope, REDUCTION, "b @add", "c", "detach", "c")
    assert detached.places == ["@add 0"]
    assert SUMS in detached["detach"]
    ended = Transcript(clscope, REDUCTION, "quit")
    assert (ended.run.status, "sums" in ended["quit"]) == (0, False)


def test_a_string_that_pyopencl_has_too_does_not_make_its_kernel_the_users(clscope):
    script = """
        import pyopencl.array as cla
        from prelude import *
        from pyopencl.algorithm import unique
        from pyopencl.reduction import ReductionKernel, get_sum_kernel
        unrelated = "a+b"
        x = cla.zeros(queue, 8, np.int32)
        get_sum_kernel(ctx, x.dtype, x.dtype)(x)
        unique(x)
        print("pyopencl's own are done", flush=True)
        ReductionKernel(ctx, np.int32, "0", "a+b", "a[i]*b[i]", "int* a, int* b")(x, x)
    """
    assert clscope.debug(script).stdout.startswith("pyopencl's own are done\nLaunch ")
