import pytest

CALLS = {
    r'"%d %5u|%-4x|%#o %c%%", -1, 2u, 255, 8, 65': "-1     2|ff  |010 A%",
    r'"%hhd %hu %ld %lx", 255, -1, LONG_MIN, ULONG_MAX': "-1 65535 -9223372036854775808 ffffffffffffffff",
    r'"%.2f %+e %g %a %F", 1.005f, 1e100, 0.5f, 1.0, INFINITY': "1.00 +1.000000e+100 0.5 0x1p+0 INF",
    r'"[%6s] [%.2s]", "né", get_global_id(0) ? "no" : "yes"': "[   né] [ye]",
    r'"%.1v3hlf %v2hhx %#v2lx", (float3)(1, 2, 3), (uchar2)(250, 1), (ulong2)(1, 2)': "1.0,2.0,3.0 fa,1 0x1,0x2",
    r'"%v2hg %g", (half2)(0.5h, 2), 1.5h': "0.5,2 1.5",
    r'"%d", printf("inner ")': "inner 0",
    # A call that does not fit its format stops there, and gives -1.
    r'"%d", printf("number %s!", 5)': "number -1",
    r'"%d", printf("missing %d %d", 1)': "missing 1 -1",
    r'"%d", printf("lanes %v4hld", (int2)(1, 2))': "lanes -1",
}


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_formats(clscope, engine):
    body = "".join(f'printf({call}); printf("\\n");' for call in CALLS)
    clscope.write("k.cl", f"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k() {{ {body} }}")
    script = """
        from prelude import cl, ctx, queue
        cl.Program(ctx, open("k.cl", encoding="utf-8").read()).build("-w", cache_dir=False).k(queue, (1,), None).wait()
        """
    run = clscope.run(script, "--engine", engine)
    assert (run.status, run.stdout.splitlines()) == (0, list(CALLS.values()))
