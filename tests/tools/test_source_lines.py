"""Findings name the line and column of the file that the user edits."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def place(finding):
    location = finding["location"]
    return location["file"], location["line"], location["column"]


def places_of(path, text):
    lines = path.read_text().splitlines()
    return [(str(path), number, line.index(text) + 1) for number, line in enumerate(lines, 1) if text in line]


@pytest.fixture(scope="module")
def embedded(module_clscope, programs):
    """The findings of a run on a cold pyopencl cache, and of one on a warm cache."""
    cache = {"XDG_CACHE_HOME": str(module_clscope.folder / "cache")}
    runs = [module_clscope.run(programs / "embedded_kernels.py", env=cache) for _ in range(2)]
    assert [run.status for run in runs] == [86, 86], runs[0].stderr
    return [{finding["kernel"]: finding for finding in run.findings} for run in runs]


@pytest.mark.parametrize(
    ("kernel", "file", "access"),
    [
        ("continued", "embedded_kernels.py", "a[101]"),
        ("escaped", "embedded_kernels.py", "a[102]"),
        ("formatted", "embedded_kernels.py", "a[103]"),
        ("percent", "embedded_kernels.py", "a[104]"),
        ("dollars", "embedded_kernels.py", "a[105]"),
        ("unrolled", "embedded_kernels.py", "a[106]"),
        ("appended", "embedded_kernels.py", "a[107]"),
        ("replaced", "embedded_kernels.py", "a[108]"),
        ("imported", "kernel_library.py", "a[109]"),
        ("on_disk", "on_disk.cl", "a[110]"),
        ("including", "included.clh", "a[AT]"),
        ("elementwise", "embedded_kernels.py", "x[i + 140]"),
        ("reduction_stage1", "embedded_kernels.py", "x[i + 141]"),
        ("scan_lev1", "embedded_kernels.py", "x[i + 142]"),
    ],
)
def test_kernel_is_found_where_it_was_written(embedded, programs, kernel, file, access):
    for findings in embedded:
        assert [place(findings[kernel])] == places_of(programs / file, access)


def test_a_line_that_two_kernels_share_goes_to_the_right_one(embedded, programs):
    found = [place(embedded[0][kernel]) for kernel in ("first_twin", "second_twin")]
    assert found == places_of(programs / "embedded_kernels.py", "a[120]")


def test_a_template_line_comes_with_its_expansion(embedded):
    assert "(int)a[103]" in embedded[0]["formatted"]["location"]["expanded"]
    assert "expanded" not in embedded[0]["on_disk"]["location"]


def test_text_that_is_in_no_file_keeps_its_own_lines(embedded):
    assert embedded[0]["nowhere"]["location"] == {
        "file": "<source>",
        "line": 2,
        "column": 9,
        "text": "int x = a[130]; }",
    }


def test_host_stack_has_the_users_frames_only(embedded):
    assert [frame["function"] for frame in embedded[0]["escaped"]["host_stack"]] == ["run", "<module>"]
    assert [frame["function"] for frame in embedded[0]["elementwise"]["host_stack"]] == ["<module>"]


def test_c_strings_and_c_frames(clscope, host, programs):
    source = programs / "host.c"
    findings = clscope.run([host]).findings
    assert sorted(map(place, findings)) == [places_of(source, f"a[{index}]")[0] for index in (100, 200, 300)]

    frames = [(frame["file"], frame["line"], frame["function"]) for frame in findings[0]["host_stack"]]
    assert frames == [
        (*places_of(source, "clEnqueueNDRangeKernel")[0][:2], "launch"),
        (*places_of(source, "launch(context, queue, kernels")[0][:2], "main"),
    ]


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    name=st.sampled_from(["k.cl", "my kernels/été.cl", "kernel.txt"]),
    mark=st.sampled_from([b"", b"\xef\xbb\xbf"]),
    line_end=st.sampled_from([b"\n", b"\r\n"]),
    indent=st.sampled_from([b"", b"\t", b"    "]),
    comments=st.lists(st.sampled_from([b"", b"// caf\xe9", "// café".encode(), b'/* \x1b[2J " */']), max_size=3),
    has_final_line_end=st.booleans(),
)
def test_a_file_as_people_save_it(clscope, host, name, mark, line_end, indent, comments, has_final_line_end):
    lines = [b"kernel void k(global int* a) {", *comments, indent + b"int x = a[9]; // \xe9\x1b[2J", b"}"]
    path = clscope.write(name, mark + line_end.join(lines) + line_end * has_final_line_end)
    run = clscope.run([host, name])
    path.unlink()
    assert [place(finding) for finding in run.findings] == [(name, 2 + len(comments), len(indent) + 9)]
    assert "\x1b" not in run.stderr
    assert r"// \xe9\x1b[2J" in run.stderr


def test_a_similar_file_nearby_is_not_blamed(clscope, host):
    clscope.write("other.cl", "kernel void other(global int* b) {\n int i = get_global_id(0);\n b[i] *= 2 + b[3];\n}")
    source = "kernel void piped(global int* a) {\n int i = get_global_id(0);\n if (i > 2) a[0] = a[i + 50];\n}"
    assert [place(finding)[:2] for finding in clscope.run([host, "/dev/stdin"], stdin=source).findings] == [
        ("<source>", 3)
    ]


def test_the_exact_file_beats_a_nearer_copy_with_other_spacing(clscope, host):
    source = "kernel void k(global int* a) {\n int i = get_global_id(0);\n a[i] = 7 / (a[i] - i);\n}\n"
    clscope.write("k.cl", source.replace("\n", "\n\n"))
    clscope.write("src/pkg/kernels/a/b/k.cl", source)
    run = clscope.run([host, "/dev/stdin"], stdin=source)
    assert [place(finding)[:2] for finding in run.findings] == [("src/pkg/kernels/a/b/k.cl", 3)]
    assert run.stderr.splitlines()[2] == "      |         ~ ^ ~~~~~~~~~~"
