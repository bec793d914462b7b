import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

from parity import ParityError
from parity.porting import rlike
from parity.porting.answers import ANSWERS_FILE, Answers
from parity.porting.values.matching import Matcher
from parity.porting.values.stored import ANSWERS, Pool, decoded, read_value, value_file
from parity.rlang.values.robject import doubles, named_list, strings

VERSION_1 = """{"format": "parity-port-value", "version": 1, "value": {
 "list": [{"integer": [2,null],"@levels": {"character": ["b","a"]},"@class": {"character": ["factor"]}}],
 "@names": {"character": ["f"]}, "@row.names": {"integer": [3,7]}, "@class": {"character": ["data.frame"]}}}"""  # noqa: E501


def test_a_file_of_version_1_loads(tmp_path):
    (tmp_path / "v.json").write_text(VERSION_1)
    frame = rlike.load(tmp_path / "v.json")
    assert frame.index.tolist() == [2, 6]
    assert frame["f"].cat.categories.tolist() == ["b", "a"]
    assert frame["f"].cat.codes.tolist() == [1, -1]


def test_the_values_and_answers_of_the_first_ports_open_whole():
    folder = Path(__file__).parents[1] / "port_v1"
    table = rlike.load(folder / "r_values" / "line3_d.json")
    assert (table.shape, table["g"].cat.categories.tolist()) == ((30, 3), ["a", "b"])
    assert len(read_value(folder / "r_values" / "line3_stream.json").data) == 626
    assert len(Answers(folder / "lab.py").statements) == 8
    content = decoded(ANSWERS, folder / ANSWERS_FILE)
    pool = Pool(content["values"])
    values = [pool.get(number) for number in range(len(pool.entries))]
    answer = values[content["steps"][1]["expected"]["variables"]["d"]]
    assert Matcher(rtol=0)(table[["x", "g"]], answer, "d") == []


def test_the_first_answers_can_still_be_checked(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "port_v1", tmp_path / "port")
    answers = Answers(folder / "lab.py")
    assert answers.check() == {statement: [] for statement in answers.statements}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VERSION_1.replace('"version": 1', '"version": 3'), "upgrade parity"),
        (VERSION_1[:100], "is damaged"),
        ("[]", "is not a parity-port-value file"),
    ],
    ids=["newer", "cut short", "foreign"],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "v.json").write_text(text)
    with pytest.raises(ParityError, match=message):
        rlike.load(tmp_path / "v.json")


@given(st.lists(st.floats(allow_nan=False), min_size=2), st.text())
def test_values_come_back_to_the_bit(tmp_path_factory, numbers, text):
    file = tmp_path_factory.getbasetemp() / "value.json"
    file.write_bytes(value_file(named_list({"x": doubles(numbers), "s": strings(text + "\udce9")})))
    loaded = rlike.load(file)
    assert loaded["x"].to_numpy().tobytes() == np.array(numbers).tobytes()
    assert loaded["s"] == text + "\udce9"


def test_a_shared_column_is_held_once():
    pool, shared = Pool(), doubles([1.5, 2])
    pool.add(named_list({"a": shared}))
    second = pool.add(named_list({"a": shared, "b": strings("x")}))
    assert len(pool.entries) == 4
    assert pool.get(second).get("a").data.tolist() == [1.5, 2]
