"""Files as people save them give the clean file's result, and what is in them stays text."""

import json
import re
import shlex

import pytest

BOM = b"\xef\xbb\xbf"
FORMS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: BOM + text,
    "latin-1": lambda text: text.replace(b";\n", b"; // caf\xe9\n"),
    "no final newline": lambda text: text.rstrip(b"\n"),
}
HEADER = b"int fetch(global int* a) { return a[8]; }\n#define STORE(at) \\\n  a[at] = 1\n"
KERNEL = """kernel void j(global int* a) { a[9] = 1; }
#include "é 1.h"
kernel void k(global int* a) {
\tfetch(a);
\tSTORE(10);
}
""".encode()
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def places(run):
    return [tuple(finding["location"][key] for key in ("file", "line", "column")) for finding in run.findings]


@pytest.mark.parametrize("form", FORMS)
def test_a_kernel_and_its_include(clscope, host, form):
    clscope.write("mes noyaux/é 1.h", FORMS[form](HEADER))
    clscope.write("mes noyaux/k.cl", FORMS[form](KERNEL))
    command = [host, "mes noyaux/k.cl", '-I "mes noyaux"']
    run = clscope.run(command)
    assert places(run) == [("mes noyaux/k.cl", 1, 32), ("mes noyaux/é 1.h", 1, 35), ("mes noyaux/k.cl", 5, 2)]

    clscope.write("mes ordres", FORMS[form](b"# stops\nbreak '\xc3\xa9 1.h':1\ncontinue\ncontinue\nprint a[1] + 41\n"))
    shown = clscope.run(command, "--batch", "-x", "mes ordres", command="debug").stdout
    assert "Breakpoint 1, fetch at mes noyaux/é 1.h:1" in shown
    assert "$1 = 41" in shown


def test_a_file_with_a_byte_order_mark_may_follow_other_text(clscope):
    clscope.write("k.cl", BOM + b"kernel void k(global int* a) {\r\n  a[get_global_id(0) + N] = 1;\r\n}")
    run = clscope.run("""
        from prelude import *
        source = "#define N 5\\n\\ufeffvoid before() {}" + open("k.cl", encoding="utf-8").read()
        cl.Program(ctx, source).build().k(queue, (1,), None, buffer(np.int32([0])))
    """)
    assert places(run) == [("k.cl", 2, 3)]


def test_a_build_log_is_printable(clscope):
    clscope.write("bad.h", b"#warning \x1b[2J caf\xe9\nint f(int);\nint g() { return f(1); } // \x1b[2J caf\xe9\n")
    run = clscope.run("""
        from prelude import *
        try:
            cl.Program(ctx, '#include "bad.h"\\nkernel void k() { g(); }').build(cache_dir=False)
        except cl.Error as error:
            print(error)
    """)
    assert "bad.h:3:18: error: undefined function 'f'" in run.stdout
    assert r"// \x1b[2J caf\xe9" in run.stdout
    assert not CONTROL.search(run.stdout)


def test_clangs_debugging_pragmas_do_nothing(clscope, host):
    commands = ["macro TEXT", "dump f", "sloc_usage", "modules all", "crash", "llvm_fatal_error", "overflow_stack"]
    pragmas = "".join(f"#pragma clang __debug {command}\n" for command in commands)
    clscope.write("k.cl", f'#define TEXT "\x1b[2J"\nvoid f() {{}}\n{pragmas}kernel void k(global int* a) {{}}')
    run = clscope.run([host, "k.cl"])
    assert (run.status, run.stderr) == (0, "")


def test_control_characters_in_names_and_text_stay_text(clscope, host):
    name = "a\x1b[2J\u202e\n'$(touch x)\udce9.cl"
    text = b'constant char s[] = "\\033[2J";\n'
    text += b"kernel void k(global int* a) {\n a[8] = s[a[0]]; /* \x1b]0;x\x07 \x9b \x7f */\n}"
    clscope.write(name, text)
    commands = ["list", "print s", "x/s s", "break 3", "info breakpoints", "continue", "backtrace", "continue"]
    checked = clscope.run([host, name], "--print-suppressions", "--profile")
    debugged = clscope.debug([host, name], *commands, "print \x1b[2J", "\x1b[2J")
    sarif = clscope("run", "--report", "out.sarif", "--", host, name)
    for run in (checked, debugged, sarif):
        assert "out-of-bounds" in run.stdout + run.stderr
        assert not CONTROL.search(run.stdout + run.stderr)
    assert checked.findings[0]["location"]["line"] == 3
    assert len(json.loads((clscope.folder / "out.sarif").read_text())["runs"][0]["results"]) == 1

    suggested = re.search("debug: clscope (.*)", checked.stderr)[1]
    script = f'set -- {suggested}; test -f "${{@: -1}}" && test "${{@: -2:1}}" = {shlex.quote(str(host))}'
    assert clscope.execute("bash", "-c", script).status == 0
    assert not (clscope.folder / "x").exists()
