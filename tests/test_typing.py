"""What a user's type checker sees of the package."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import admire_bridge as ab

ROOT = Path(__file__).parents[1]
USES = {
    "ab.admire('a.seg', fdr=0.1)": "CnvResult",
    "ab.admire('a.seg', by='type')": "CnvCohorts",
    "ab.admire('a.seg', by='type')['OV'].save('out')": "Path",
    "ab.twilight('a.tsv', 'group').pi0": "float | None",
    "ab.dosage_test('out', 'a.tsv')": "DosageResult",
    "ab.compare_gistic('out', ab.read_gistic('gistic'))": "GisticComparison",
}
MISTAKES = ["ab.admyre", "ab.admire()", "ab.admire('a.seg').pi0", "ab.load(1)"]


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """What mypy says of each expression, on one run."""
    pytest.importorskip("mypy")
    expressions = [*(f"ab.{name}" for name in ab.__all__), *USES, *MISTAKES]
    program = tmp_path_factory.mktemp("typing") / "program.py"
    lines = ["import admire_bridge as ab", *(f"reveal_type({own})" for own in expressions)]
    program.write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", program]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    said = dict.fromkeys(expressions, "")
    for line, message in re.findall(r"program\.py:(\d+): (.*)", printed):
        said[expressions[int(line) - 2]] += message
    return said


def test_every_public_name_has_a_signature(verdicts):
    for name in ab.__all__:
        assert re.match(r'note: Revealed type is "(def |Overload)', verdicts[f"ab.{name}"]), name


def test_results_have_their_types(verdicts):
    for use, kind in USES.items():
        assert re.fullmatch(rf'note: Revealed type is "[\w.]*{re.escape(kind)}"', verdicts[use])


def test_mistakes_are_caught(verdicts):
    assert [mistake for mistake in MISTAKES if "error:" not in verdicts[mistake]] == []
