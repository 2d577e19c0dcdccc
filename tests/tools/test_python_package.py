"""`import clscope`, with no launcher: in a script, under pdb and in a notebook."""

import json
import sys

import pexpect
import pytest
from jupyter_client.manager import KernelManager

from support.launcher import TIME_LIMIT, read_findings

pytestmark = pytest.mark.usefixtures("kernels")


def answer(child, prompt, line):
    """Returns what was printed before the prompt."""
    child.expect_exact(prompt)
    child.sendline(line)
    return child.before


def test_context_findings_and_fast_blocks(clscope):
    script = """
        import dataclasses, json
        import pyopencl as cl
        platforms = [platform.name for platform in cl.get_platforms()]
        from kernels import *
        with clscope.fast():
            overrun(*arguments)
        in_fast_block = len(clscope.findings())
        overrun(*arguments)
        (finding,) = clscope.findings()
        print(json.dumps([platforms, in_fast_block, dataclasses.asdict(finding), str(finding)]))
    """
    run = clscope.execute(sys.executable, clscope.write("script.py", script), env={"CLSCOPE_REPORT": "report"})
    platforms, in_fast_block, finding, text = json.loads(run.stdout)
    assert (run.status, platforms, in_fast_block) == (0, ["Portable Computing Language"], 0)
    assert (finding["kind"], finding["location"]["file"]) == ("out-of-bounds", "kernels.py")
    assert finding["work_item"] == {"global_id": [7, 0, 0], "local_id": [3, 0, 0], "group_id": [1, 0, 0]}
    assert finding["host_stack"] == [{"file": "script.py", "line": 8, "function": "<module>"}]
    assert finding.keys() - {"text"} == read_findings(clscope.folder / "report")[0].keys()
    assert run.stderr == text + "\n"


def test_each_debug_block_stops_and_nothing_else_does(clscope, terminal):
    script = """
        from kernels import *
        for round in range(2):
            fill(*arguments)
            print("entering", round)
            with clscope.debug():
                fill(*arguments)
        fill(*arguments)
    """
    child = terminal(str(clscope.write("script.py", script)))
    for number in range(2):
        shown = answer(child, "(clscope) ", "continue")
        assert shown.index(f"entering {number}") < shown.index("fill at kernels.py:")
    assert child.expect_exact([pexpect.EOF, "(clscope) "]) == 0


def test_pdb_steps_into_a_kernel_and_back(clscope, terminal):
    script = """
        from kernels import *
        def main():
            clscope.set_trace()
            fill(*arguments)
            fill(*arguments)
            print("last line")
        main()
    """
    child = terminal(str(clscope.write("script.py", script)))
    assert "script.py(4)" in answer(child, "(Pdb) ", "step")
    assert "int i = get_global_id(0);" in answer(child, "(clscope) ", "next")
    answer(child, "(clscope) ", "print i + 40")
    assert "= 40" in answer(child, "(clscope) ", "continue")
    assert "script.py(5)" in answer(child, "(Pdb) ", "next")
    assert "script.py(6)" in answer(child, "(Pdb) ", "continue")
    child.expect_exact("last line")


@pytest.fixture
def cell(clscope):
    """Runs a cell in a real Jupyter kernel, typing `lines` at its prompts, and gives what appears under it."""
    manager = KernelManager(transport="ipc", ip=str(clscope.folder / "k"))
    environment = clscope.environment | {"IPYTHONDIR": str(clscope.folder)}
    manager.start_kernel(env=environment, cwd=clscope.folder)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(TIME_LIMIT)

    def run(code, *lines):
        shown, typed = [], iter(lines)

        def reply(request):
            shown.append(request["content"]["prompt"])
            client.input(next(typed))

        def show(message):
            shown.append(message["content"].get("text", ""))

        result = client.execute_interactive(code, output_hook=show, stdin_hook=reply, timeout=TIME_LIMIT)
        assert result["content"]["status"] == "ok", result["content"]
        return "".join(shown)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_kernel_is_found_in_the_cell_that_holds_its_text(cell):
    cell("x = 1\nsource = '''kernel void k(global int* a) {\n  a[get_global_id(0) + 77] = 5;\n}'''")
    cell("import clscope, pyopencl as cl\nctx = clscope.create_context()")
    shown = cell("k = cl.Program(ctx, source).build().k\nk(cl.CommandQueue(ctx), (1,), None, cl.Buffer(ctx, 0, 4))")
    assert shown.startswith("<cell 1>:3:3: error: out-of-bounds")
    assert "kernel launched at <cell 3>:2" in shown


def test_notebook(cell):
    assert cell("from kernels import *\nfill(*arguments)") == ""
    for _ in range(2):
        assert cell("overrun(*arguments)").count("error: out-of-bounds") == 1
    assert cell("print(len(clscope.findings()))") == "2\n"

    shown = cell("with clscope.debug(): overrun(*arguments)", "print 6 * 7", "continue", "continue")
    assert shown.count("(clscope) ") == 3
    assert "= 42" in shown
    assert shown.count("error: out-of-bounds") == 1
