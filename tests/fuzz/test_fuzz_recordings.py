"""An edited or damaged recording is compared and replayed, or refused. Edited lines lose their checks, to be parsed."""

import json
import shutil

from mutations import Mutator, assert_is_orderly, each_round

from support import FINDINGS_STATUS, ROOT

INPUTS = 30
SAMPLE = ROOT / "tests" / "recording" / "version_1"
REFUSED = 2


def objects_in(path):
    lines = map(json.loads, path.read_text().splitlines())
    return [{name: value for name, value in line.items() if name not in ("check", "logs")} for line in lines]


def spoil(mutator, folder):
    """Gives the number of a launch that the change may concern."""
    files = {name: objects_in(SAMPLE / name) for name in ("recording.json", "process-1.jsonl")}
    lines = files["recording.json" if mutator.random() < 0.1 else "process-1.jsonl"]
    at = mutator.randrange(len(lines))
    launch = next((line["launch"] for line in lines[at:] if "launch" in line), 1)
    texts = {name: [json.dumps(line).encode() for line in objects] for name, objects in files.items()}
    changed = texts["recording.json" if len(lines) == 1 else "process-1.jsonl"]
    match mutator.randrange(10):
        case 0:
            changed[at] = mutator.mutated(changed[at])
        case 1:
            changed.insert(mutator.randrange(len(changed)), changed.pop(at) if len(changed) > 1 else b"")
        case 2:
            contents = mutator.choice(sorted(folder.glob("contents/*")))
            contents.write_bytes(mutator.mutated(contents.read_bytes()))
        case _:
            changed[at] = json.dumps(mutator.mutated_json(lines[at])).encode()
    for name, text in texts.items():
        (folder / name).write_bytes(b"\n".join(text) + b"\n")
    return launch


@each_round
def test_recordings(clscope, seed):
    mutator, statuses = Mutator(seed, (SAMPLE / "process-1.jsonl").read_text().splitlines()), set()
    for _ in range(INPUTS):
        folder = shutil.copytree(SAMPLE, clscope.folder / "spoilt", dirs_exist_ok=True)
        launch = spoil(mutator, folder)
        compared = clscope("diff", SAMPLE, folder)
        assert_is_orderly(compared, 0, 1, REFUSED)
        statuses.add(compared.status)
        if compared.status != REFUSED:
            replayed = clscope("replay", folder, "--launch", launch, "--timeout", 1)
            assert_is_orderly(replayed, 0, REFUSED, FINDINGS_STATUS)
    assert {0, REFUSED} <= statuses
