"""The folder port_v2 is a port as users have stored it, with files of version 2."""

import shutil
from pathlib import Path

import pytest

from parity import DataError
from parity.porting.answers import Answers


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "port_v2", tmp_path / "port")


def test_it_runs_and_agrees_with_its_answers(folder):
    answers = Answers(folder / "lab.py")
    assert answers.check() == {statement: [] for statement in answers.statements}
    assert len(answers.statements) == 10


def test_its_values_still_know_their_file(folder):
    (folder / "trees.csv").write_bytes((folder / "trees.csv").read_bytes().replace(b"41", b"42"))
    with pytest.raises(DataError, match=r"line 2 of the R lab .* 'trees\.csv', which has changed"):
        Answers(folder / "lab.py").check()
