"""A kind of model from outside needs only its class, and an entry in the registry."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import parity
from parity.cli.main import app
from parity.models.common.inputs.classes import column_classes
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.kinds import KINDS, Kind
from parity.models.common.model import Model
from parity.models.common.parts import ROWS, Floats
from parity.rlang.serial.r_bytes import to_bytes
from parity.rlang.values.robject import doubles, named_list, strings


@dataclass(frozen=True, eq=False)
class Nearest(Model):
    """Gives the class whose mean of x is nearest."""

    kind: ClassVar[str] = "nearest"

    inputs: Inputs
    levels: tuple[str, ...]
    means: Floats
    call: str = "nearest(x = c(3, 4))"
    x: Floats | None = field(default=None, metadata=ROWS)

    def predict(self, newdata=None, type=None, *, unseen="error"):
        table = self.inputs.table(newdata)
        codes = np.abs(table[["x"]].to_numpy() - self.means).argmin(axis=1)
        return self.class_series(codes, table.index, "y")

    @classmethod
    def from_r(cls, fit):
        return cls(Inputs(), ("FALSE", "TRUE"), fit.get("means").data)


def nearest(data):
    levels, means = ("FALSE", "TRUE"), data.groupby("y")["x"].mean().to_numpy()
    inputs = Inputs.learn_columns(data[["x"]]).with_classes(column_classes(data["y"], levels))
    return Nearest(inputs, levels, means, x=data["x"].to_numpy())


TABLE = pd.DataFrame({"x": [1.0, 2, 7, 9], "y": [False, False, True, True]})


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setitem(KINDS, "nearest", Kind(f"{__name__}:Nearest", ("nearest",)))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("keep_rows", [False, True])
def test_it_saves_and_loads(keep_rows):
    nearest(TABLE).save("m.json", keep_rows=keep_rows)
    again = parity.load_model("m.json")
    assert again.predict(TABLE).equals(TABLE["y"]) and again.classes == (False, True)
    assert (again.x is not None, again.call) == (keep_rows, "nearest(x = x)")
    with pytest.raises(parity.ModelFileError, match="kind 'nearest'"):
        parity.load_tree("m.json")


def test_damage_to_its_file_is_named(tmp_path):
    nearest(TABLE).save(file := tmp_path / "m.json")
    file.write_text(file.read_text().replace("[1.5,8.0]", '["near"]'))
    with pytest.raises(parity.ModelFileError, match="its 'means' is damaged"):
        parity.load_model(file)


def test_it_predicts_from_the_command_line(capsys):
    nearest(TABLE).save("m.json")
    TABLE.to_csv("new.csv")
    app(["predict", "m.json", "new.csv"], standalone_mode=False)
    assert capsys.readouterr().out.split() == ["y", "FALSE", "FALSE", "TRUE", "TRUE"]


def test_it_is_read_from_r_and_compared(tmp_path):
    fit = named_list({"means": doubles([1.5, 8])}).with_attributes({"class": strings("nearest")})
    (tmp_path / "m.rds").write_bytes(to_bytes(named_list({"fit": fit})))
    parity.assert_same(nearest(TABLE), parity.load_model("m.rds"))
    parity.assert_same(nearest(TABLE), fit)
    with pytest.raises(AssertionError, match=r"ours\['means'\]\[1\]   ours: 7.0   theirs: 8.0"):
        parity.assert_same(nearest(TABLE.head(3)), fit)
    with pytest.raises(AssertionError, match=r"a Nearest.*a LinearModel"):
        parity.assert_same(nearest(TABLE), parity.lm("x ~ y", TABLE))
