"""Compiled code keeps a loop's counter once for the group only where the work-items cannot drift apart."""

import pytest


@pytest.mark.parametrize(
    "loop",
    [
        "for (int t = 0; t < n; t++) { if (l == 2 && t == 1) continue; barrier(CLK_LOCAL_MEM_FENCE); }",
        "for (int t = 0; t < n; t++) for (int u = l == 2 && t == 1; u < n; u++) barrier(CLK_LOCAL_MEM_FENCE);",
    ],
)
def test_a_barrier_skipped_in_one_iteration_is_reported(clscope, loop):
    run = clscope.run(
        f"""
        from prelude import cl, np, ctx, queue, buffer
        source = "kernel void k(global int *x) {{ int l = get_local_id(0), n = x[0]; {loop} }}"
        cl.Program(ctx, source).build().k(queue, (64,), (64,), buffer(np.int32([4])))
        """,
        *("--engine", "jit"),
    )
    assert run.kinds == ["barrier-divergence"]
