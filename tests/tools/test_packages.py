"""Makes the packages, installs the wheel and the .deb outside the checkout, and uses them."""

import json
import os
import sys
from zipfile import ZipFile

import pytest

from support import BUILD, ROOT
from support.sanitizers import skip_under_sanitizers

SCRIPT = """
    from kernels import *
    overrun(*arguments)
    print(*sorted({line.split()[-1] for line in open("/proc/self/maps") if "libclscope" in line}), clscope.__file__)
"""

pytestmark = skip_under_sanitizers("a package of such a build would need their runtime")


@pytest.fixture(scope="module")
def packages(module_clscope):
    run = module_clscope.execute(ROOT / "tools/packaging/make_packages.sh", BUILD, "dist")
    assert run.status == 0, run.stderr
    return {path.suffix: path for path in (module_clscope.folder / "dist").iterdir()}


@pytest.fixture
def succeed(clscope, kernels):
    """Runs a command that must succeed, with nothing of the build tree in its environment."""
    del clscope.environment["PYTHONPATH"]

    def run(*command, **options):
        done = clscope.execute(*command, **options)
        assert done.status == 0, done.stdout + done.stderr
        return done.stdout

    return run


def find_a_bug_and_hit_a_breakpoint(clscope, succeed, launcher, python):
    clscope.write("script.py", SCRIPT)
    run = clscope.execute(launcher, "run", "--", python, "script.py")
    assert (run.status, run.stderr.count("error: out-of-bounds")) == (86, 1)
    assert [path.startswith(str(clscope.folder)) for path in run.stdout.split()] == [True, True]

    commands = ["--batch", "--error-exitcode=0", "-ex", "break 18 item 5", "-ex", "continue"]
    shown = succeed(launcher, "debug", *commands, "--", python, "script.py")
    assert "Breakpoint 1, overrun at kernels.py:18, work-item (5,0,0)" in shown
    succeed(launcher, "record", "-o", "recording", "--", python, "script.py")
    replayed = clscope.execute(launcher, "replay", "recording")
    assert (replayed.status, replayed.stderr.count("kernels.py:18:")) == (86, 1)
    assert "--clscope" in succeed(python, "-m", "pytest", "--help")


def test_wheel(clscope, succeed, packages):
    assert "-py3-none-manylinux" in packages[".whl"].name
    succeed(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    succeed(BUILD / "venv/bin/pip", "--python", "venv/bin/python", "install", "--no-index", packages[".whl"])
    find_a_bug_and_hit_a_breakpoint(clscope, succeed, "venv/bin/clscope", "venv/bin/python")
    assert list(clscope.folder.glob("venv/**/clscope/notices/llvm*"))


def test_deb(clscope, succeed, packages):
    root = clscope.folder / "root"
    clscope.write("root/var/lib/dpkg/status", "")
    clscope.environment["PATH"] += os.pathsep + "/usr/sbin:/sbin"
    dpkg = ["dpkg", f"--root={root}", "--log=dpkg.log", "--force-script-chrootless,depends,not-root"]
    succeed(*dpkg, "--install", packages[".deb"])
    assert (root / "etc/OpenCL/vendors/clscope.icd").read_text() == "/usr/lib/libclscope.so\n"
    assert list(root.glob("usr/share/doc/clscope/notices/llvm*"))

    clscope.environment["PYTHONPATH"] = str(root / "usr/lib/python3/dist-packages")
    find_a_bug_and_hit_a_breakpoint(clscope, succeed, root / "usr/bin/clscope", sys.executable)
    succeed(*dpkg, "--remove", "clscope")
    assert list(root.glob("etc/OpenCL/vendors/*")) + list(root.glob("usr/**/*")) == []


def test_the_extension_has_the_launchers_version_and_its_code(clscope, packages):
    with ZipFile(packages[".vsix"]) as archive:
        package = json.loads(archive.read("extension/package.json"))
        assert b"exports.activate" in archive.read(f"extension/{package['main']}")
    assert clscope("--version").stdout == f"clscope {package['version']}\n"


def test_cmake_install_registers_the_platform_after_the_default(clscope, succeed):
    with open("/etc/OpenCL/vendors/pocl.icd") as pocl:
        vendors = clscope.write("prefix/etc/OpenCL/vendors/pocl.icd", pocl.read()).parent
    warning = clscope.execute("cmake", "--install", BUILD, "--prefix", "prefix").stderr
    listed = [
        line
        for line in succeed("clinfo", "-l", env={"OCL_ICD_VENDORS": f"{vendors}/"}).splitlines()
        if "Platform" in line
    ]
    expected = ["Platform #0: Portable Computing Language", "Platform #1: clscope OpenCL Emulator"]
    # Some file systems list the newest file first, whatever its name; the installation then says so.
    assert (listed == expected) != ("may now be listed before" in warning)
    assert len(listed) == 2
