"""The command line: options, exit statuses, signals and help."""

import re
import signal
import subprocess

import pexpect
import pytest

from support import BUILD, LAUNCHER, LIBRARY


def test_a_clean_run_prints_nothing(clscope, correct):
    run = clscope.run(correct)
    assert (run.status, run.stdout, run.stderr, run.findings) == (0, "", "", [])


@pytest.mark.parametrize(
    ("flags", "own_status", "status"),
    [
        ([], 0, 86),
        ([], 3, 3),
        (["--error-exitcode", "9"], 0, 9),
        (["--error-exitcode=0"], 0, 0),
        (["--checks", "no-bounds"], 0, 0),
        (["--checks", "No-Bounds", "--engine", "JIT"], 0, 0),
        (["--checks", "none", "--checks", "out-of-bounds"], 0, 86),
    ],
)
def test_exit_status(clscope, buggy, flags, own_status, status):
    assert clscope.run(["sh", "-c", f'"$@"; exit {own_status}', "sh", *buggy], *flags).status == status


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["run", "--threads", "0", "--", "true"], 2, "--threads: '0' is not a whole number from 1 to 1024"),
        (["run", "--sub-group-size=3", "true"], 2, "--sub-group-size: '3' is not a power of two"),
        (["run", "--cl-version", "2.0", "true"], 2, "--cl-version: '2.0' is not one of 1.2, 3.0"),
        (["run", "--timeout", "nan", "true"], 2, "--timeout: 'nan' is not a positive number"),
        (["run", "--local-mem-size", "1G", "true"], 2, "--local-mem-size: '1G' is not a size"),
        (["run", "--checks", "no-rice", "true"], 2, "--checks: 'rice' is not a kind of finding"),
        (["run", "--log", "%d", "true"], 2, "--log: in '%d', % must be followed"),
        (["run", "--report", "missing/out", "true"], 2, "missing/out: No such file"),
        (["run", "--suppressions", "missing", "true"], 2, "missing: No such file"),
        (["debug", "-x", "missing", "true"], 2, "-x: cannot read missing"),
        (["run", "--frobnicate", "--", "true"], 2, "unknown option --frobnicate"),
        (["run", "--fast"], 2, "no program given"),
        (["walk"], 2, "'walk' is not a command"),
        (["run", "--", "./missing"], 127, "cannot run ./missing"),
        (["run", "--", "/dev/null"], 126, "cannot run /dev/null"),
    ],
)
def test_mistakes_are_named(clscope, words, status, complaint):
    run = clscope(*words)
    assert run.status == status
    assert complaint in run.stderr


def test_a_bad_variable_is_named_with_and_without_the_launcher(clscope, correct):
    bad = {"CLSCOPE_ENGINE": "steam"}
    for run in (clscope.run(correct, env=bad), clscope.execute(*correct, env=bad | {"OCL_ICD_VENDORS": str(LIBRARY)})):
        assert run.status != 0
        assert run.stderr.count("CLSCOPE_ENGINE: 'steam' is not one of auto, interpreter, jit") == 1


def test_a_flag_overrides_its_variable(clscope):
    variables = {"CLSCOPE_MAX_WORK_GROUP_SIZE": "64", "CLSCOPE_LOCAL_MEM_SIZE": "48K", "OCL_ICD_VENDORS": "/nowhere"}
    info = clscope.run(["clinfo", "--raw"], "--max-work-group-size", "128", env=variables).stdout
    assert re.search(r"CL_DEVICE_MAX_WORK_GROUP_SIZE +128\n", info)
    assert re.search(r"CL_DEVICE_LOCAL_MEM_SIZE +49152\n", info)
    assert re.search(r"#PLATFORMS +1\n", info)


@pytest.mark.parametrize("separator", [[], ["--"]])
def test_the_programs_own_words_are_left_alone(clscope, separator):
    words = ["-ex", "--fast", "", "--", "--help"]
    assert clscope("debug", *separator, "printf", "%s\n", *words).stdout.splitlines() == words


def test_debugger_commands_keep_their_order(clscope):
    clscope.write("commands", b"# comment\r\nsecond\r\n\r\nthird")
    run = clscope("debug", "-ex", "print -1", "-x", "commands", "-ex", "last", "--", "printenv", "CLSCOPE_COMMANDS")
    assert run.stdout.splitlines() == ["print -1", "second", "third", "last"]


def test_a_signal_reaches_the_program_and_ends_the_launcher_too(clscope):
    environment = clscope.environment | {"TMPDIR": str(clscope.folder)}
    command = [LAUNCHER, "run", "--", "sh", "-c", "echo ready; exec sleep 100"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        assert [folder.stat().st_mode & 0o777 for folder in clscope.folder.iterdir()] == [0o700]
        launcher.terminate()
        assert launcher.wait(60) == -signal.SIGTERM
    assert list(clscope.folder.iterdir()) == []


def test_a_missing_temporary_folder_is_named(clscope):
    run = clscope("run", "--", "true", env={"TMPDIR": str(clscope.folder / "gone")})
    assert (run.status, f"TMPDIR, {clscope.folder}/gone: No such file" in run.stderr) == (2, True)


def test_a_forgotten_value_does_not_swallow_the_next_option(clscope):
    run = clscope("run", "--report", "--fast", "--", "true")
    assert (run.status, "--report needs a value" in run.stderr) == (2, True)
    assert list(clscope.folder.iterdir()) == []


def test_ctrl_c_is_the_programs_to_handle(clscope):
    script = "trap 'exit 7' INT; echo ready; read line"
    terminal = pexpect.spawn(str(LAUNCHER), ["run", "--", "sh", "-c", script], env=clscope.environment)
    terminal.expect("ready")
    terminal.sendintr()
    assert terminal.wait() == 7


@pytest.mark.parametrize(
    ("flags", "variables", "is_colored"),
    [([], {}, True), ([], {"NO_COLOR": "1"}, False), (["--color", "always"], {"NO_COLOR": "1"}, True)],
)
def test_color_on_a_terminal(clscope, buggy, flags, variables, is_colored):
    environment = clscope.environment | {"TERM": "xterm"} | variables
    output = pexpect.spawn(str(LAUNCHER), ["run", *flags, *map(str, buggy)], env=environment, cwd=clscope.folder).read()
    assert b"out-of-bounds" in output
    assert (b"\x1b[" in output) == is_colored


def test_the_man_page_lists_every_flag(clscope):
    flags = {
        flag for command in ("run", "debug") for flag in re.findall(r"\n  (-[a-z-]+) ", clscope(command, "-h").stdout)
    }
    assert {"--fast", "-ex", "--report", "--cl-version"} <= flags
    manual = clscope.execute("man", "--warnings", "-l", BUILD / "share/man/man1/clscope.1", env={"LC_ALL": "C.UTF-8"})
    assert manual.stderr == ""
    assert [flag for flag in flags if flag not in manual.stdout] == []
    assert re.fullmatch(r"clscope \d+\.\d+\.\d+\n", clscope("--version").stdout)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("clscope doc", "clscope doctor"),
        ("clscope run --eng\tint", "--engine interpreter"),
        ("clscope run --suppressions kno", "known.supp"),
        ("clscope run --fast -- printen", "-- printenv"),
        ("clscope replay --deb", "--debug"),
        ("clscope diff /us", "/usr/"),
    ],
)
def test_bash_completion(clscope, typed, completed):
    clscope.write("known.supp", "")
    scripts = ["/usr/share/bash-completion/bash_completion", BUILD / "share/bash-completion/completions/clscope"]
    clscope.write("bashrc", "".join(f". '{script}'\n" for script in scripts) + "PS1='ready '")
    shell = pexpect.spawn("bash", ["--rcfile", "bashrc"], cwd=clscope.folder, encoding="utf-8")
    shell.delaybeforesend = None
    shell.expect("ready ")
    shell.send(typed + "\t")
    assert shell.expect_exact([completed, pexpect.TIMEOUT]) == 0
    shell.close()
