import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("entry", "hides"),
    [
        ("out-of-bounds", True),
        ("data-race", False),
        ("* kernel=sh*", True),
        ("* kernel=sh", False),
        ("bounds file=shift.cl line=2  # a comment", True),
        ("Out-Of-Bounds File=./shift.cl line=[1-3]", True),
        ("bounds file=hift.cl", False),
        ("bounds file=shift.cl line=3", False),
        ('* text="*get_global_id(0) + 1*" message="write of*"', True),
    ],
)
def test_an_entry_hides_only_what_it_matches(clscope, buggy, entry, hides):
    clscope.write("known.supp", b"\xef\xbb\xbf# caf\xe9\r\n\r\n\t" + entry.encode())
    run = clscope.run(buggy, "--suppressions", "known.supp")
    assert (run.status, run.kinds) == ((0, []) if hides else (86, ["out-of-bounds"]))


def test_the_printed_entry_hides_its_own_finding_alone(clscope, host):
    source = b'kernel void k(global int* a) {\n\tint x = a[9] * 2; /* "caf\xe9" \\ ? */\n int y = a[10];\n}'
    command = [host, clscope.write("my [1].cl", source).name]
    entry = clscope.run(command, "--print-suppressions").stderr.split("suppress: ")[1].splitlines()[0]
    clscope.write("known.supp", entry)
    remaining = clscope.run(command, "--suppressions", "known.supp").findings
    assert [finding["location"]["line"] for finding in remaining] == [3]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("overflow", "'overflow' is not a kind of finding"),
        ("* function=f", "'function' is not a field"),
        ("* kernel", "'kernel' is not a field"),
        ('* file="open', "'file' needs a pattern"),
        ("* kernel= file=x", "'kernel' needs a pattern"),
        ("* line=3-5", "'3-5' is not a line"),
        ("* file='k.cl'", "a pattern takes double quotes"),
        ("* line=1 line=2", "'line' is given twice"),
    ],
)
def test_a_bad_entry_stops_the_run_before_it_starts(clscope, entry, complaint):
    clscope.write("known.supp", f"# first\n{entry}")
    run = clscope("run", "--suppressions", "known.supp", "--", "echo", "started")
    assert (run.status, run.stdout) == (2, "")
    assert f"known.supp:2: {complaint}" in run.stderr


def test_suppressions_may_come_from_a_pipe(clscope, buggy):
    assert clscope.run(buggy, "--suppressions", "/dev/stdin", stdin="bounds\n").status == 0


@pytest.mark.parametrize("flag", ["--suppressions", "-x"])
def test_a_file_in_utf_16_is_refused_as_such(clscope, flag):
    clscope.write("saved", "# from Notepad\r\n".encode("utf-16"))
    run = clscope("debug", flag, "saved", "--", "true")
    assert (run.status, "as UTF-16 does; save it as UTF-8" in run.stderr) == (2, True)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([b"* ", b"race ", b"file", b"=", b'"', b"\\", b"#", b"\n", b"\0", b"\x1b", b"\xff"])))
def test_any_file_is_accepted_or_refused_by_line(clscope, pieces):
    clscope.write("known.supp", b"".join(pieces))
    run = clscope("run", "--suppressions", "known.supp", "--", "true")
    assert run.status == 0 or (run.status == 2 and run.stderr.startswith("clscope: error: known.supp:"))
    assert "\x1b" not in run.stderr


def test_pyopencls_known_faults_are_hidden_but_not_those_in_a_users_snippet(clscope):
    run = clscope.run("""
        import pyopencl.array as cla
        from pyopencl.scan import GenericScanKernel
        from prelude import *
        x = cla.to_device(queue, np.ones(1000, np.int32))
        def scan(source, target, output):
            GenericScanKernel(ctx, np.int32, "int *x, int *y", "x[i]", "a+b", "0", output)(source, target)
        scan(x, cla.zeros_like(x), "y[i] = item;")
        scan(x, cla.zeros_like(x), "y[i / 2] = item;")
    """)
    assert [(finding["kind"], finding["location"]["line"]) for finding in run.findings] == [("data-race", 8)]
