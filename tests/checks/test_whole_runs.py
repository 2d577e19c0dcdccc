"""Options that change how checks run, tried through the launcher."""

import pytest

MANY_FAULTS = '''
from prelude import *
program = cl.Program(ctx, """
kernel void scatter(global int *to, global int *out) {
  out[to[get_global_id(0)]] += get_global_id(0);
}
kernel void collide(global int *to, global int *out) {
  local int tile[64];
  int l = get_local_id(0), i = get_global_id(0);
  tile[to[i] % 64] = i;
  if (i % 1000 == 999) out[i / 3000] = i;
}
kernel void several(global int *to, global int *out) {
  int i = get_global_id(0), unset;
  if (to[i] > 9) unset = 1;
  out[i] = unset;
  out[i] = 5 / (to[i] % 700);
  out[i] = to[i + 100];
}
""").build()
size = 8192
to = np.random.default_rng(1).integers(0, size, size, np.int32)
for kernel in program.all_kernels():
    kernel(queue, (size,), (64,), buffer(to), buffer(to * 0))
queue.finish()
'''


def test_reports_do_not_depend_on_the_engine_or_the_threads(clscope):
    def report(*flags):
        (clscope.folder / "findings.jsonl").unlink(missing_ok=True)
        return clscope.run(MANY_FAULTS, *flags).findings

    expected = report("--engine", "interpreter", "--threads", "1")
    assert {finding["kind"] for finding in expected} == {
        "data-race",
        "uninitialized-value",
        "undefined-arithmetic",
        "out-of-bounds",
    }
    assert report("--engine", "jit", "--threads", "5") == expected


def test_checks_can_be_turned_off(clscope):
    assert clscope.run(MANY_FAULTS, "--checks", "no-race,no-uninitialized-value").kinds == [
        "out-of-bounds",
        "undefined-arithmetic",
    ]


@pytest.mark.parametrize("flags", [("--engine", "jit"), ("--engine", "interpreter"), ("--fast",)], ids=" ".join)
def test_a_hang_names_the_loop_and_the_program_goes_on(clscope, flags):
    script = '''
        from prelude import *
        program = cl.Program(ctx, """
        kernel void wait(global volatile int *flags) {
          while (flags[get_global_id(0)] == 0) {}
        }
        """).build()
        try:
            program.wait(queue, (8,), (8,), buffer(np.int32([1, 1, 1, 0, 1, 1, 1, 1]))).wait()
        except cl.Error:
            print("failed")
    '''
    run = clscope.run(script, "--timeout", "0.3", *flags)
    assert (run.kinds, run.stdout) == (["hang"], "failed\n")
    assert "while (flags" in run.findings[0]["location"]["text"]
    assert run.findings[0]["work_item"]["global"] == [3, 0, 0]


def test_pyopencl_is_silent_but_a_users_snippet_is_not(clscope):
    run = clscope.run("""
        from prelude import *
        import pyopencl.array as cla
        from pyopencl.algorithm import RadixSort, copy_if
        from pyopencl.scan import GenericScanKernel

        host = np.random.default_rng(1).integers(0, 99, 1001, np.int32)
        x = cla.to_device(queue, host)
        assert cla.sum(x * 2).get() == 2 * host.sum()
        assert cla.cumsum(x).get()[-1] == host.sum()
        assert copy_if(x, "ary[i] > 50")[1].get() == (host > 50).sum()
        (ordered,), _ = RadixSort(ctx, "int *x", key_expr="x[i]", sort_arg_names=["x"])(x, key_bits=7)
        assert (ordered.get() == np.sort(host)).all()

        shifted = GenericScanKernel(
            ctx, np.int32, arguments="int *x, int *y", scan_expr="a + b", neutral="0",
            input_expr="x[i + 1]", output_statement="y[i] = item;")
        shifted(x, cla.empty_like(x))
        queue.finish()
    """)
    assert run.kinds == ["out-of-bounds"]
    assert run.findings[0]["message"] == "read of x[1001], but 'x' holds 1001 ints"


def test_a_racy_launch_prints_once(clscope):
    script = '''
        from prelude import *
        program = cl.Program(ctx, """
        kernel void collide(global int *to, global int *out) {
          out[to[get_global_id(0)]] = get_global_id(0);
          if (get_global_id(0) == 0) printf("once");
        }""").build()
        program.collide(queue, (8,), (4,), buffer(np.zeros(8, np.int32)), buffer(np.zeros(8, np.int32))).wait()
    '''
    result = clscope.run(script)
    assert (result.kinds, result.stdout) == (["data-race"], "once")


def test_suppressing_wrong_fences_hides_no_other_race(clscope):
    script = '''
        from prelude import *
        swap = cl.Program(ctx, """
        kernel void swap(global int *to, global int *data, global int *out) {
          data[get_global_id(0)] = 1;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = data[to[get_global_id(0)]];
        }""").build().swap
        ids = np.arange(8, dtype=np.int32)
        for step in (1, 1, 4):
            swap(queue, (8,), (4,), buffer(ids ^ step), buffer(ids), buffer(ids)).wait()
    '''
    (clscope.folder / "fences").write_text("data-race detail=wrong-fence\n")
    found = clscope.run(script, "--suppressions", "fences").findings
    assert [(finding["launch"], finding["detail"]) for finding in found] == [(3, "read-write")]


def test_a_race_before_a_hang_is_reported_too(clscope):
    script = '''
        from prelude import *
        program = cl.Program(ctx, """
        kernel void both(global volatile int *to, global int *out) {
          out[to[get_global_id(0)]] = get_global_id(0);
          while (get_group_id(0) == 1 && to[0] == 0) {}
        }""").build()
        program.both(queue, (8,), (4,), buffer(np.zeros(8, np.int32)), buffer(np.zeros(8, np.int32)))
    '''
    assert clscope.run(script, "--timeout", "0.2").kinds == ["data-race", "hang"]


RACE_THEN_OVERRUN = '''
from prelude import *
step = cl.Program(ctx, """
kernel void step(global int *level, global int *to, global int *counts) {
  int i = get_global_id(0);
  level[to[i]] += 1;
  atomic_inc(&counts[level[i]]);
}""").build().step
ids = np.arange(8, dtype=np.int32)
for to, level in [(ids % 7, 0), (ids % 7, 0), (ids, 3)]:
    step(queue, (8,), (1,), buffer(ids * 0 + level), buffer(to), buffer(ids[:4])).wait()
'''


def test_an_earlier_race_hides_no_overrun(clscope):
    assert clscope.run(RACE_THEN_OVERRUN).findings[-1]["launch"] == 3
    (clscope.folder / "races").write_text("data-race\n")
    assert clscope.run(RACE_THEN_OVERRUN, "--suppressions", "races").kinds == ["out-of-bounds"]


def test_a_suppression_for_one_element_covers_no_other(clscope):
    script = '''
        from prelude import *
        put = cl.Program(ctx, """
        kernel void put(global int *out, global int *to) { out[to[get_global_id(0)]] = get_global_id(0); }
        """).build().put
        for to in ([0, 0, 2, 3], [0, 0, 2, 3], [0, 1, 3, 3]):
            put(queue, (4,), (2,), buffer(np.zeros(4, np.int32)), buffer(np.array(to, np.int32))).wait()
    '''
    (clscope.folder / "first").write_text('data-race message="write of out[[]0]*"\n')
    assert [finding["launch"] for finding in clscope.run(script, "--suppressions", "first").findings] == [3]
