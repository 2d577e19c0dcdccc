"""Findings name the user's line, whatever pyopencl calls the code that it generates around a launch."""

import pytest


@pytest.mark.parametrize("name", ["<pyopencl invoker for 'k'>", "<generated: 'pyopencl invoker for 'k'-a227cce7'>"])
def test_generated_frames_are_passed_over(clscope, name):
    run = clscope.run(f"""
        import contextlib
        from prelude import cl, np, ctx
        kernel = cl.Program(ctx, "kernel void k(float x) {{}}").build().k
        with contextlib.suppress(cl.Error):
            exec(compile("kernel.set_arg(0, np.float64(1))", {name!r}, "exec"))
    """)
    assert [finding["location"]["line"] for finding in run.findings] == [5]
