import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

from parity.bridge.messages import Reply, Request
from parity.bridge.results import result_value
from parity.check.plugin.files import Files
from parity.check.plugin.recording import (
    Answer,
    RecordingError,
    read_recording,
    recording_path,
    request_key,
    write_recording,
)
from parity.rlang.serial.r_bytes import to_bytes
from parity.rlang.values.robject import call, doubles, strings, symbol
from parity.rlang.values.to_r import to_r

VERSION_1 = Path(__file__).with_name("recording_v1") / "every_type.json"


def through_a_file(value, folder):
    write_recording(folder / "a.json", "test", {}, [Answer("key", "call", Reply(value), Files())])
    return read_recording(folder / "a.json").answers[0].reply.value


@given(st.lists(st.floats(allow_nan=False)))
def test_doubles_are_kept_to_the_bit(tmp_path_factory, numbers):
    kept = through_a_file(doubles(numbers), tmp_path_factory.getbasetemp())
    assert kept.data.tobytes() == np.array(numbers).tobytes()


@pytest.mark.parametrize(
    "texts",
    [
        [str(n) for n in (*range(1, 30), *range(40, 60), 3)],
        [f"{n:02}" for n in range(30)],
        ["a\udcff", "é\n", None, "", "\\udcff"],
    ],
)
def test_text_is_kept(tmp_path, texts):
    assert through_a_file(strings(texts), tmp_path).data == texts


def test_a_formula_of_thousands_of_terms_is_kept(tmp_path):
    formula = symbol("x")
    for number in range(3000):
        formula = call("+", formula, call("log", symbol(f"x{number}"), base=doubles([2])))
    assert to_bytes(through_a_file(formula, tmp_path)) == to_bytes(formula)


def test_a_recording_is_json_with_short_lines(tmp_path):
    through_a_file(to_r({"x": np.arange(500) / 7, "y": [np.inf, np.nan, None]}), tmp_path)
    text = (tmp_path / "a.json").read_text()
    assert max(map(len, text.splitlines())) <= 101
    assert json.loads(text)["calls"][0]["value"]["list"][1] == {"double": ["Inf", "NaN", None]}


def key(value):
    return request_key("", Request("eval", ("x",), to_r({"x": value})))


def test_inputs_that_r_can_tell_apart_have_different_keys():
    values = [0, 0.0, -0.0, False, "0", None, [None], np.nan, [0.0, None], [0.0, np.nan], b"\0"]
    values += [[[0], [1]], [[0, 1], []], np.zeros((1, 2)), np.zeros((2, 1)), {"a": 0}, {"b": 0}]
    assert len(set(map(key, values))) == len(values)


def test_a_key_does_not_depend_on_the_processors_nan_or_on_line_ends(tmp_path):
    assert key(np.nan) == key(-np.nan)
    keys = set()
    for name, content in [("a.R", b"1\n2\n"), ("b.R", b"1\r\n2\r\n")]:
        (tmp_path / name).write_bytes(content)
        keys.add(request_key("", Request("source", (str(tmp_path / name),))))
    assert len(keys) == 1


def test_file_names_are_short_safe_and_distinct():
    names = [
        "test_a",
        "test_A",
        "test_a[../x]",
        "test_a[..\\x]",
        "test_a[é]",
        f"test_a[{'x' * 999}]",
    ]
    paths = [recording_path(Path("tests/test_x.py"), name) for name in names]
    assert {path.parent for path in paths} == {Path("tests/r_recordings/test_x")}
    assert len({path.name.lower() for path in paths}) == len(names)
    assert all(path.name.isascii() and len(path.name) < 100 for path in paths)
    assert [path.name for path in paths[:2]] == ["test_a.json", "test_a-96eb4201.json"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (VERSION_1.read_bytes()[:500], "cannot be read"),
        (b"<<<<<<< HEAD", "cannot be read"),
        (b"[]", "cannot be read"),
        (b'{"format": "other"}', "some other kind of file"),
        (b'{"format": "parity-r-recording", "version": 3}', "version 3 .* upgrade parity"),
    ],
    ids=["cut", "conflict", "list", "foreign", "newer"],
)
def test_a_bad_file_is_named_for_what_it_is(tmp_path, content, fault):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(RecordingError, match=fault):
        read_recording(tmp_path / "a.json")


def test_version_1_keeps_its_keys_and_its_values():
    sent, fit, fault = read_recording(VERSION_1).answers
    inputs = {"x": [True, None], "n": 1, "d": [-0.0, np.nan, None], "s": "é", "z": 1j, "b": b"\xff"}
    assert sent.key == request_key("", Request("call", ("list",), to_r(inputs)))
    assert to_bytes(sent.reply.value) == to_bytes(to_r(inputs))
    assert result_value(fit.reply.value).frame["n"].tolist() == [81, 62, 29, 33, 12, 21, 14, 7, 19]
    assert (fault.reply.output, fault.reply.warnings) == ("a\nb", ("careful",))
    assert fault.reply.error == "Error: boom"
