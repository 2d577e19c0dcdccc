"""Whatever a page names exists: files, options, variables and commands. And the references leave none out."""

import re

import pytest
from pages import PAGES

from support import ROOT

FLAG = r"(?<![\w-])(--[a-z][a-z-]*|-ex|-x)\b"
OTHER_PROGRAMS_FLAGS = {"--prefix", "--pdb", "--data-races", "--uninitialized"}
FOLDERS = [folder.name for folder in ROOT.iterdir() if folder.is_dir() and not folder.name.startswith(("build", "."))]


def named(pattern):
    """Each match in any page, with that page."""
    found = [(page, match) for page, text in PAGES.items() for match in re.findall(pattern, text, re.MULTILINE)]
    assert found
    return found


def text_of(*patterns):
    return "".join(file.read_text() for folder in FOLDERS for each in patterns for file in (ROOT / folder).rglob(each))


@pytest.fixture(scope="module")
def flags(module_clscope):
    """The flags of each of the launcher's commands."""
    commands = re.findall(r"^  ([a-z]+)  ", module_clscope("--help").stdout, re.MULTILINE)
    assert {"run", "debug", "doctor"} <= set(commands)
    helps = {command: module_clscope(command, "--help").stdout for command in commands}
    return {command: set(re.findall(FLAG, text.partition("Examples:")[0])) for command, text in helps.items()}


def test_files_exist():
    paths = named(rf"[` ]((?:{'|'.join(FOLDERS)})/[\w./*-]*\w/?)[` ]")
    assert [(page, path) for page, path in paths if not any(ROOT.glob(path))] == []


def test_command_lines_use_their_commands_flags(flags):
    lines = named(r"(?:^ {4}|^\$ |^|`)clscope ([a-z]+)( +[-\[][^`\n]*)")
    used = [(page, command, set(re.findall(FLAG, rest.partition(" -- ")[0]))) for page, (command, rest) in lines]
    assert [(page, command, words - flags[command]) for page, command, words in used if words - flags[command]] == []


def test_flags_exist(flags):
    of_scripts = set(re.findall(r'(?:add_argument|addoption)\(\s*"(--[a-z-]+)"', text_of("*.py")))
    known = set().union(*flags.values(), of_scripts, OTHER_PROGRAMS_FLAGS)
    assert [(page, flag) for page, flag in named("`" + FLAG) if flag not in known] == []


def test_every_flag_is_described(flags):
    described = set(re.findall(FLAG, PAGES["docs/usage.md"] + PAGES["docs/recording.md"]))
    assert set().union(*flags.values()) - described == {"--help"}


def test_variables_exist():
    options = (ROOT / "support/options.cpp").read_text()
    others = set(re.findall(r"CLSCOPE_(\w+)", text_of("*.cpp", "*.cmake", "CMakeLists.txt")))
    unknown = [(page, name) for page, name in named(r"CLSCOPE_(\w+)") if name not in others]
    assert [(page, name) for page, name in unknown if f'"{name.lower().replace("_", "-")}"' not in options] == []


def test_dev_commands_exist(clscope):
    commands = re.findall(r"^  ([a-z]+)  ", clscope.execute(ROOT / "dev", "help").stdout, re.MULTILINE)
    assert [(page, command) for page, command in named(r"\./dev ([a-z]+)") if command not in commands] == []


def test_the_debuggers_commands_are_those_of_the_reference(clscope, correct):
    overview = clscope.debug(correct, "help").stdout
    commands = set(re.findall(r"^  (\S+(?: \S+)?)  ", overview, re.MULTILINE))
    reference = PAGES["docs/debugger.md"].partition("## Commands")[2].partition("\n## ")[0]
    cells = "".join(re.findall(r"^\| (`.*?) \|", reference, re.MULTILINE))
    described = set(re.findall(r"`([a-z][a-z-]*(?: [a-z]+)?)[^`]*`", cells))
    assert commands - described - {name.split()[0] for name in described} == set()

    typed = {word for _, word in named(r"(?:^\(clscope\) |-ex '?)((?:info |catch )?[a-z][a-z-]*)")}
    said = clscope.debug(correct, *[f"help {name}" for name in sorted(described | typed)])
    assert re.findall("Error.*", said.stdout) == []
