"""Recordings that are cut short, damaged, or cannot be made."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time

import pytest
from recordings import POCL, PROGRAMS, edit, entries, files_in, record

from support import FINDINGS_STATUS, LAUNCHER, ROOT
from support.launcher import TIME_LIMIT


def test_a_launch_that_crashes_the_driver_is_in_the_recording(clscope, steps):
    run = record(clscope, "crash", [steps, 5, 3, "crash"], *POCL, status=-signal.SIGSEGV)
    assert "cut short, and holds 3 launches" in run.stderr
    replayed = clscope("replay", "crash", "--launch", 3)
    assert (replayed.status, "steps.c:13:" in replayed.stderr) == (FINDINGS_STATUS, True)
    record(clscope, "good", [steps, 5])
    assert "it finished in A and never finished in B" in clscope("diff", "good", "crash").stdout


def test_a_launch_that_hangs_is_there_after_a_kill(clscope, steps):
    command = [LAUNCHER, "record", "-o", "hang", *POCL, "--", steps, "5", "3", "hang"]
    # A killed launcher cannot remove its own temporary folder.
    environment = clscope.environment | {"TMPDIR": str(clscope.folder)}
    with subprocess.Popen(command, cwd=clscope.folder, env=environment) as recorder:
        deadline = time.monotonic() + TIME_LIMIT
        started = 0
        while started < 3 and time.monotonic() < deadline and recorder.poll() is None:
            time.sleep(0.02)
            started = len(entries(clscope.folder / "hang", "launch"))
        recorder.kill()
    run = clscope("replay", "hang", "--timeout", 0.2)
    assert "launch 3, kernel 'advance', had not finished" in run.stdout
    assert (run.status, "error: hang" in run.stderr) == (FINDINGS_STATUS, True)


def test_a_full_disk_ends_the_recording_and_not_the_program(clscope, steps):
    limited = ["sh", "-c", 'ulimit -f 40; exec "$0" 200', steps]
    run = record(clscope, "full", limited, "--engine", "interpreter", status=2)
    assert run.stdout == "200\n" and "cannot write" in run.stderr
    replayed = clscope("replay", "full")
    assert replayed.status == 0 and 10 < int(re.search(r"replayed (\d+)", replayed.stdout)[1]) < 200

    third = entries(clscope.folder / "full", "launch")[2]["memory"][0]["before"]["hash"]
    os.truncate(clscope.folder / f"full/contents/{third}.zst", 10)
    assert "replayed 1 launch " in clscope("replay", "full").stdout


def test_a_folder_that_holds_something_is_left_alone(clscope, steps):
    notes = clscope.write("work/.notes", "mine")
    for taken in ("work", "work/.notes"):
        assert record(clscope, taken, [steps, 1], status=2).stdout == ""
    assert files_in(notes.parent) == [notes] and notes.read_text() == "mine"


def test_no_recording_is_left_empty(clscope, steps, compile_program):
    shim = compile_program(PROGRAMS / "loader_without_layers.c", "-shared")
    for program, flags, status, reason in (
        (["env", f"LD_PRELOAD={shim}", steps, 1], POCL, 2, "cannot load layers.*\n.*ocl-icd.*LD_LIBRARY_PATH"),
        ([steps, 0], (), 2, "launched no kernel"),
        ([steps, 2], ("--kernel", "other*"), 2, "none of the program's 2 launches"),
        ([steps, 2], ("--platform", "abacus"), 2, "no platform matches 'abacus'.*Portable Computing Language"),
        (["./absent"], (), 127, "cannot run"),
    ):
        assert re.search(reason, record(clscope, "out", program, *flags, status=status).stderr)
        assert not (clscope.folder / "out").exists()


def test_version_1_opens(clscope, version_1):
    run = clscope("replay", version_1)
    assert (run.status, run.stderr, run.stdout.split(": ")[-1]) == (0, "", "the outputs are as recorded\n")


def test_a_newer_version_is_refused_but_new_members_are_not(clscope, version_1):
    edit(version_1 / "process-1.jsonl", lambda entry: entry.update(colour="red"))
    with open(version_1 / "process-1.jsonl", "a") as log:
        log.write('{"type": "weather"}\n')
    edit(version_1 / "recording.json", lambda manifest: manifest.pop("logs"))
    assert clscope("diff", version_1, version_1).status == 0
    edit(version_1 / "recording.json", lambda manifest: manifest.update(version=2))
    run = clscope("replay", version_1)
    assert (run.status, "format version 2" in run.stderr) == (2, True)


def test_the_manual_reads_a_buffer_with_numpy(clscope, steps):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/recording.md").read_text(), re.DOTALL)[1]
    record(clscope, "bad", [steps, 700, 700], "--launch", "699-700")
    assert clscope.execute(sys.executable, "-c", example).stdout == "700.5\n"


def test_damage_is_refused_by_file_name(clscope, version_1):
    chance = random.Random(1)
    contents = files_in(version_1 / "contents")
    for _ in range(120):
        path = chance.choice([version_1 / "recording.json", version_1 / "process-1.jsonl", chance.choice(contents)])
        whole = path.read_bytes()
        place = chance.randrange(len(whole))
        # Some bits of a zstd header, and the name of a line's check, do not matter.
        flipped = whole[:place] + bytes(byte ^ 0x55 for byte in whole[place : place + 16]) + whole[place + 16 :]
        damaged = chance.choice([None, whole[:place], flipped, whole[:place] + whole[place + 20 :]])
        path.unlink() if damaged is None else path.write_bytes(damaged)
        run = clscope(*chance.choice([("replay", version_1), ("diff", version_1, version_1)]))
        assert (run.status, str(path) in run.stderr) == (2, True), (path, place, run)
        path.write_bytes(whole)


def places_in(value):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield value, key
        yield from places_in(child)


def test_no_edit_of_a_log_crashes_the_reader(clscope, version_1):
    chance = random.Random(2)
    edit(version_1 / "recording.json", lambda manifest: manifest.pop("logs"))
    log = version_1 / "process-1.jsonl"
    edit(log, lambda entry: None)
    lines = log.read_text().splitlines(keepends=True)
    clscope.execute("cp", "-r", version_1, "intact")
    odd = [0, 1, 3, -1, 2**31, 2**63, 2**64 - 1, 1.5, None, True, "", "svm", "image", "memory", "../x", [], {}, [1] * 4]
    numbers = [index for index, line in enumerate(lines) if '"launch":' in line]
    for _ in range(150):
        index = chance.choice(numbers)
        entry = json.loads(lines[index])
        parent, key = chance.choice(list(places_in(entry)))
        parent[key] = chance.choice(odd)
        log.write_text("".join([*lines[:index], json.dumps(entry) + "\n", *lines[index + 1 :]]))
        run = clscope("diff", version_1, "intact")
        assert run.status in (0, 1) or (run.status, str(version_1) in run.stderr) == (2, True), (entry, run)
        if run.status != 2 and chance.random() < 0.4:
            number = json.loads(lines[index])["launch"]
            run = clscope("replay", version_1, "--launch", number, "--timeout", 0.2)
            assert run.status in (0, 2, FINDINGS_STATUS), (entry, run)


@pytest.fixture
def small(clscope, steps):
    record(clscope, "small", [steps, 1])
    edit(clscope.folder / "small/recording.json", lambda manifest: manifest.pop("logs"))
    return clscope.folder / "small"


def test_no_name_leads_to_a_file_outside(clscope, small):
    stored = small / "contents" / (entries(small, "result")[0]["after"][0]["hash"] + ".zst")
    stored.rename(clscope.folder / stored.name)
    stored.symlink_to(clscope.folder / stored.name)
    run = clscope("replay", small)
    assert (run.status, stored.name in run.stderr) == (2, True)

    edit(small / "process-1.jsonl", lambda entry: entry.get("after", [{}])[0].update(hash=f"../../{stored.stem}"))
    run = clscope("replay", small)
    assert (run.status, "process-1.jsonl" in run.stderr) == (2, True)


def test_a_replay_neither_reads_nor_writes_the_paths_of_includes(clscope, small):
    outside = clscope.write("outside.h", "mine")

    def include_outside(entry):
        for unit in entry.get("units", []):
            unit["includes"] = [{"path": "../" * 20 + str(outside), "text": unit["source"]}]

    edit(small / "process-1.jsonl", include_outside)
    assert clscope("replay", small, *POCL).status == 0
    assert outside.read_text() == "mine"

    script = """
        from prelude import *
        source = '#if __has_include("later.h")\\n#error read\\n#endif\\nkernel void k() {}'
        cl.Program(ctx, source).build().k(queue, (1,), None)
    """
    record(clscope, "probing", script)
    clscope.write("later.h", "")
    assert clscope("replay", "probing").status == 0
