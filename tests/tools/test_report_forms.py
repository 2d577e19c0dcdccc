"""The text, JSON Lines and SARIF forms of a finding, and the files that they go to."""

import json
import re
import shlex

import pytest

from support import LAUNCHER, LIBRARY
from support.launcher import read_findings

RACE = """
    kernel void neighbours(global int* a) {
        local int tile[4];
        tile[get_local_id(0)] = get_local_id(0);
        a[get_global_id(0)] = tile[3 - get_local_id(0)];
    }
"""


def twice(command):
    return ["sh", "-c", f"{shlex.join(map(str, command))} & {shlex.join(map(str, command))}; wait"]


def test_text_form(clscope, buggy):
    lines = clscope.run(buggy).stderr.splitlines()
    assert re.match(r"shift\.cl:2:\d+: error: out-of-bounds: write of a\[8\]", lines[0])
    assert lines[1] == "    2 |     a[get_global_id(0) + 1] = 1;"
    assert lines[2].replace("^", "~").startswith("      |     " + "~" * len("a[get_global_id(0) + 1]"))
    assert lines[3] == "  in kernel 'shift', work-item (7,0,0); global size 8, local size 4"
    assert re.fullmatch(r"  buffer created at \S+host\.c:\d+, kernel launched at \S+host\.c:\d+ in launch", lines[4])
    assert lines[-1] == f"  debug: clscope debug -ex continue -- {buggy[0]} shift.cl"


def test_the_caret_lines_up_after_tabs_and_accents(clscope, host):
    clscope.write("k.cl", "kernel void k(global int* a) {\n\t/* é */ int x = a[9] + 1;\n}".encode())
    assert clscope.run([host, "k.cl"]).stderr.splitlines()[2] == "      | \t                ^~~~"


def test_json_form(clscope, buggy):
    (finding,) = clscope.run(buggy).findings
    assert finding["location"]["text"] == "    a[get_global_id(0) + 1] = 1;"
    assert finding["work_item"] == {"global": [7, 0, 0], "local": [3, 0, 0], "group": [1, 0, 0]}
    summary = [finding[key] for key in ("kind", "severity", "kernel", "launch", "count")]
    assert summary == ["out-of-bounds", "error", "shift", 1, 1]


def test_the_debug_command_survives_the_shell(clscope, buggy):
    command = [*buggy, "-DA='$(x)' -DB=\x1b"]
    suggested = clscope.run(command, "--sub-group-size", "8").stderr.split("debug: clscope ")[1]
    words = clscope.execute("bash", "-c", f"printf '%s\\n' {suggested}").stdout.splitlines()
    assert words == ["debug", "-ex", "continue", "--sub-group-size", "8", "--", *map(str, command)]


def test_sarif_stays_valid_when_processes_share_it(clscope, host):
    clscope.write("my race.cl", RACE)
    clscope("run", "--report", "out.sarif", "--checks", "none,race", "--", *twice([host, "my race.cl"]))
    document = json.loads((clscope.folder / "out.sarif").read_text())
    (run,) = document["runs"]
    assert document["version"] == "2.1.0"
    assert "data-race" in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert [result["ruleId"] for result in run["results"]] == ["data-race"] * 2

    result = run["results"][0]
    sides = [side["physicalLocation"] for side in result["locations"] + result["relatedLocations"]]
    assert {(side["artifactLocation"]["uri"], side["region"]["startLine"]) for side in sides} == {
        ("my%20race.cl", 3),
        ("my%20race.cl", 4),
    }


@pytest.mark.parametrize("name", ["out.sarif", "out%q{RANK}.sarif"])
def test_a_clean_run_replaces_an_old_report(clscope, buggy, correct, name):
    for command, count in ((buggy, 1), (correct, 0)):
        clscope("run", "--report", name, "--", *command)
        assert len(json.loads((clscope.folder / "out.sarif").read_text())["runs"][0]["results"]) == count


def test_logs_split_by_process_and_follow_no_change_of_folder(clscope, buggy):
    (clscope.folder / "sub").mkdir()
    run = clscope("run", "--log", "%p.log", "--", "env", "-C", "sub", *twice([buggy[0], "../shift.cl"]))
    logs = [path.read_text() for path in clscope.folder.glob("*.log")]
    assert (run.status, run.stderr) == (86, "")
    assert [log.count("error: out-of-bounds") for log in logs] == [1, 1]


@pytest.mark.parametrize("launcher_is_outside", [True, False])
def test_mpi_ranks_get_a_log_each(clscope, buggy, launcher_is_outside):
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "4"]
    mpirun += ["--mca", "oob_tcp_if_include", "lo"]
    # mpirun ends all ranks when one fails, so they wait for each other, as MPI_Finalize would have them do.
    rank = ["sh", "-c", '"$@"; mktemp done.XXX; until [ $(ls done.* | wc -l) = 4 ]; do sleep 0.1; done', "sh", *buggy]
    launcher = [LAUNCHER, "run", "--log", "rank%q{OMPI_COMM_WORLD_RANK}.log", "--"]
    run = clscope.execute(*(launcher + mpirun if launcher_is_outside else mpirun + launcher), *rank)
    logs = {path.name: path.read_text().count("error: out-of-bounds") for path in clscope.folder.glob("*.log")}
    assert logs == {f"rank{rank}.log": 1 for rank in range(4)}
    assert run.status == 86


def test_an_unwritable_log_loses_no_finding(clscope, buggy):
    run = clscope.run(buggy, "--log", "missing/%p.log")
    assert run.status == 86
    assert run.stderr.count("cannot write") == 1
    assert "error: out-of-bounds" in run.stderr


def test_without_the_launcher_findings_leave_the_status_alone(clscope, buggy):
    run = clscope.execute(*buggy, env={"OCL_ICD_VENDORS": str(LIBRARY), "CLSCOPE_REPORT": "found.jsonl"})
    assert run.status == 0
    assert f"debug: clscope debug -ex continue -- {buggy[0]} shift.cl" in run.stderr
    assert len(read_findings(clscope.folder / "found.jsonl")) == 1


def test_one_finding_per_bug_across_launches_threads_and_a_sudden_end(clscope):
    run = clscope.run("""
        import os, threading
        from prelude import *
        program = cl.Program(ctx, '''
            kernel void often(global int* a) { a[get_global_id(0) + 8] = 1; }
            kernel void in_child(global int* a) { a[-1] = 2; }''').build()
        def launch(name):
            for _ in range(20):
                cl.Kernel(program, name)(cl.CommandQueue(ctx), (8,), None, buffer(np.zeros(8, np.int32)))
        threads = [threading.Thread(target=launch, args=["often"]) for _ in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
        if os.fork() == 0:
            launch("in_child")
        else:
            os.wait()
        os._exit(0)
    """)
    assert [(finding["kernel"], finding["count"]) for finding in run.findings] == [("often", 8), ("in_child", 8)]
    assert run.status == 86


def test_kernels_from_one_line_of_a_template_get_a_finding_each(clscope):
    run = clscope.run('''
        from prelude import *
        for name, index in (("before", -1), ("after", 8), ("after", 9)):
            source = f"""kernel void {name}(global int* a) {{
              a[get_global_id(0) + {index}] = 1;
            }}"""
            cl.Kernel(cl.Program(ctx, source).build(), name)(queue, (1,), None, cl.Buffer(ctx, 0, 32)).wait()
    ''')
    assert [(finding["kernel"], finding["location"]["line"]) for finding in run.findings] == [
        ("before", 4),
        ("after", 4),
    ]


def test_each_debug_command_opens_its_own_finding(clscope, host):
    clscope.write("k.cl", "kernel void k(global int* a) {\n int x = a[8];\n int y = a[9];\n *(a + 10) += 1;\n}")
    shown = clscope.run([host, "k.cl"]).stderr
    words = shlex.split(re.findall("debug: clscope debug (.*)", shown)[1])
    stops = re.findall(r"Finding, k at (\S+),", clscope("debug", "--batch", *words).stdout)
    assert stops == ["k.cl:3"]


def test_a_bug_inside_pyopencl_is_reported_for_each_line_that_causes_it(clscope):
    run = clscope.run("""
        import pyopencl.array as cla
        from prelude import *
        unused = "a+b"
        cla.empty(queue, 8, np.int32) + 1
        cla.empty(queue, 8, np.int32) + 1
    """)
    assert re.findall(r"script.py:(\d): note: pyopencl runs it for this line", run.stderr) == ["4", "5"]


def test_findings_past_the_limit_are_left_out_with_a_warning(clscope, host):
    lines = "".join(f"a[{index}] = 0;\n" for index in range(8, 1100))
    clscope.write("k.cl", f"kernel void k(global int* a) {{\n{lines}}}")
    run = clscope.run([host, "k.cl"])
    assert (run.status, len(run.findings)) == (86, 1000)
    assert run.stderr.count("findings after the first 1000 are left out") == 1
