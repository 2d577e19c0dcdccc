"""The prompt on a real pseudo-terminal, and without one."""

import re
import shlex
import sys

import pexpect
import pytest
from debugging import REDUCTION, SUMS, Transcript, launching, line_of

from support import LAUNCHER

PROMPT = r"\(clscope\) "


class Terminal:
    def __init__(self, clscope, script, *flags, prefix="", env=None):
        clscope.write("script.py", script)
        command = prefix + shlex.join([str(LAUNCHER), "debug", *flags, "--", sys.executable, "script.py"])
        environment = (
            clscope.environment | {"TERM": "xterm", "XDG_CACHE_HOME": str(clscope.folder / "cache")} | (env or {})
        )
        self.child = pexpect.spawn(
            "sh",
            ["-c", command],
            cwd=clscope.folder,
            env=environment,
            encoding="utf-8",
            timeout=60,
            dimensions=(24, 200),
        )
        self.greeting = self.answer()

    def answer(self):
        self.child.expect(PROMPT)
        return self.child.before.replace("\r\n", "\n")

    def type(self, keys):
        self.child.send(keys)
        return self.answer()

    def end(self, keys):
        self.child.send(keys)
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.before.replace("\r\n", "\n")


@pytest.fixture
def terminal(clscope):
    opened = []

    def start(script, *flags, prefix="exec ", env=None):
        opened.append(Terminal(clscope, script, *flags, prefix=prefix, env={"NO_COLOR": "1"} if env is None else env))
        return opened[-1]

    yield start
    for each in opened:
        each.child.close(force=True)


def test_typing_repeating_completing_and_recalling(terminal):
    first = terminal(REDUCTION)
    assert f"sum at script.py:{line_of(REDUCTION, 'first')}, work-item (0,0,0)" in first.greeting
    first.type("item 5\n")
    first.type("n\n")
    assert f"script.py:{line_of(REDUCTION, 'load')}, work-item (5,0,0)" in first.type("\n")
    assert "l = 5" in first.type("inf\tloc\t\n")
    assert "Breakpoint 1 at" in first.type("b squ\t\n")
    assert "$1 = 5" in first.type("pri\tbody.i\t\n")
    assert "reverse-continue  reverse-next  reverse-step" in first.type("reverse-\t")
    first.child.sendintr()
    first.answer()
    assert "ambiguous" in first.type("re\n")
    assert "$2 = 42" in first.type("p 6 * 7\n")
    assert SUMS in first.end("detach\n")
    assert first.child.exitstatus == 0

    second = terminal(REDUCTION)
    assert "$1 = 42" in second.type("\x10\x10\n")
    assert "sums" not in second.end("\x04")


def test_the_hosts_standard_input_stays_its_own(terminal):
    script = launching("kernel void k(global int *a) { a[get_global_id(0)] = 4; }") + "print('read', input())"
    session = terminal(script, "-ex", "print 1 + 1", prefix="echo for the host | ")
    assert "$1 = 2" in session.greeting
    assert "$2 = 3" in session.type("p a[3]\n")
    assert "read for the host" in session.end("c\n")


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_ctrl_c_stops_an_endless_kernel(terminal, engine):
    script = launching("""
        kernel void k(global int *a) {
            int i = get_global_id(0), spins = i == 6;
            while (spins) {}  // spin
            a[i] = 1;
        }""")
    session = terminal(script, "--engine", engine)
    session.type('dprintf k item 5, "nearly there\\n"\n')
    session.child.send("continue\n")
    session.child.expect("nearly there")
    # Until the kernel has got to its loop, an interrupt stops it earlier.
    for _ in range(20):
        session.child.expect(pexpect.TIMEOUT, timeout=0.3)
        session.child.sendintr()
        stop = session.answer()
        if "(6,0,0)" in stop:
            break
        session.child.send("continue\n")
    assert f"Interrupted, k at script.py:{line_of(script, 'spin')}, work-item (6,0,0)" in stop
    session.type("set var spins = 0\n")
    assert "data 1 1 1 1 1 1 1 1" in session.end("c\n")


def test_source_and_grids_are_in_colour(terminal):
    session = terminal(REDUCTION, env={})
    assert "\x1b[36mint\x1b[0m l" in session.greeting
    session.type("next 3\n")
    assert re.search(r"\x1b\[33m0\*", session.type("local\n"))


def test_without_a_terminal_it_says_what_to_do(clscope):
    run = clscope.run(REDUCTION, command="debug")
    assert "no terminal" in run.stderr
    assert "--batch" in run.stderr
    assert (run.status, run.stdout.endswith(SUMS)) == (0, True)


def test_command_files_and_the_log(clscope):
    clscope.write("commands", b"\xef\xbb\xbf# a remark\r\nitem 7\r\n\r\nnext\r\nprint l")
    run = clscope.debug(REDUCTION, flags=["-x", "commands", "--log", "log"])
    assert run.stdout == SUMS
    assert (clscope.folder / "log").read_text().endswith("$1 = 7\n")


def test_every_command_has_help(clscope):
    overview = Transcript(clscope, REDUCTION, "help")["help"]
    names = re.findall(r"^  (\S+(?: \S+)?)  ", overview, re.MULTILINE)
    said = Transcript(clscope, REDUCTION, *[f"help {name}" for name in names], "frobnicate")
    assert len(names) > 35
    for name in names:
        assert said[f"help {name}"].startswith(name)
    assert "Examples:\n  break 16\n" in said["help break"]
    assert said["frobnicate"] == "Error: unknown command 'frobnicate'; try 'help'\n"
