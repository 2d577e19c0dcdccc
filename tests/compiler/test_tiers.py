"""The way from the interpreter to cached machine code changes no result."""

import re

import pytest

COUNT_UP = """
    from prelude import cl, np, ctx, queue, buffer
    source = '''kernel void k(global uint *x, int rounds) {
        for (int i = 0; i < rounds; i++) x[get_global_id(0)] = x[get_global_id(0)] * 3 + 1;
    }'''
    kernel = cl.Program(ctx, source).build().k
    def check(items, rounds):
        host = np.arange(items, dtype=np.uint32)
        device = buffer(host)
        kernel(queue, (items,), None, device, np.int32(rounds))
        result = np.empty_like(host)
        cl.enqueue_copy(queue, result, device)
        factor = pow(3, rounds, 2**33)
        assert np.array_equal(result, host * np.uint32(factor % 2**32) + np.uint32((factor - 1) // 2)), (items, rounds)
"""


@pytest.mark.parametrize("flags", [[], ["--fast"]])
def test_a_launch_that_outlasts_the_interpreter_is_run_once(clscope, flags):
    run = clscope.run(COUNT_UP + "    check(2, 10); check(2, 20_000_000)", *flags)
    assert (run.status, run.stderr) == (0, "")


def test_sizes_and_arguments_may_change_between_launches(clscope):
    script = (
        COUNT_UP + "    for items in (1, 4096, 4099, 33, 100_003):\n        check(items, items % 7); check(items, 3)"
    )
    run = clscope.run(script, "--fast", "--engine", "jit")
    assert (run.status, run.stderr) == (0, "")


def test_cached_code_is_reused_and_a_damaged_file_replaced(clscope, tmp_path):
    def run():
        environment = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYOPENCL_NO_CACHE": "1"}
        assert clscope.run(COUNT_UP + "    check(64, 5)", "--fast", "--engine", "jit", env=environment).status == 0
        [file] = (tmp_path / "cache/clscope/jit").glob("llvmcache-*")
        return file, file.stat().st_mtime_ns, file.read_bytes()

    file, written, content = run()
    assert run() == (file, written, content)
    file.write_bytes(content[:-200] + bytes(200))
    assert run()[2] == content


def test_profile_lists_kernels_and_their_slow_lines(clscope):
    run = clscope.run(
        """
        from prelude import cl, np, ctx, queue, buffer
        program = cl.Program(ctx, '''
        kernel void pick(global const int *at, global int *out) {
            int i = get_global_id(0), sum = at[i] * 3 + at[i + 1] * 5 + at[i + 2] * 7;
            out[i] = sum + at[at[i]];
        }''').build()
        pick, at, out = program.pick, buffer(np.zeros(300, np.int32)), buffer(np.zeros(256, np.int32))
        for _ in range(3):
            pick(queue, (256,), None, at, out)
        """,
        *("--fast", "--profile"),
    )
    assert re.search(r"[\d.]+ +3 +[\d.]+  pick \(script.py:3\)\n", run.stderr)
    assert re.findall(r"script.py:(\d+): (\w+)", run.stderr) == [("5", "gather")]
