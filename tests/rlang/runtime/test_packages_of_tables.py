"""What a port's comparison cannot show: the last bit of a double, and a package that R lacks."""

import random

import numpy as np
import pytest

from parity.porting import rlike
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported


def numerals(count):
    draw = random.Random(1)
    for _ in range(count):
        digits = str(draw.randrange(1, 10 ** draw.randint(1, 22)))
        point = draw.randint(0, len(digits))
        power = draw.choice(["", "", f"e{draw.randint(-40, 40)}"])
        yield f"{digits[:point] or 0}.{'0' * draw.randint(0, 3)}{digits[point:]}{power}"


@pytest.mark.live_r
def test_each_reader_has_its_own_doubles(r, tmp_path):
    path, texts = tmp_path / "numbers.csv", list(numerals(3000))
    path.write_text("\n".join(["x", *texts, ""]), "utf-8")
    readers = {
        "readr::read_csv(path, show_col_types = FALSE)$x": rlike.read_delim(path)["x"],
        "data.table::fread(path)$x": rlike.fread(path)["x"],
        "readr::parse_number(readLines(path)[-1])": rlike.parse_number(texts),
    }
    for code, ours in readers.items():
        np.testing.assert_array_equal(ours, r.eval(code, path=path.as_posix()), code)
        assert list(ours) != [float(text) for text in texts]


def test_readr_guesses_from_some_rows_only(tmp_path):
    """Of 1,309 rows, readr 2.2 looks at the first 999 and the last."""
    rows = ["1,1"] * 1309
    rows[998], rows[999] = "x,1", "1,x"
    (tmp_path / "late.csv").write_text("\n".join(["seen,unseen", *rows, ""]), "utf-8")
    data = rlike.read_delim(tmp_path / "late.csv")
    assert data["seen"][998] == "x"
    assert np.isnan(data["unseen"][999])


@pytest.mark.parametrize("read", [rlike.read_delim, rlike.fread])
def test_a_ragged_file_is_refused(read, tmp_path):
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3,4,5\n", "utf-8")
    with pytest.raises(Unsupported, match="different numbers of cells"):
        read(tmp_path / "ragged.csv")


@pytest.mark.parametrize(
    ("recodes", "from_car"),
    [
        ("1:2 = 'low'; 2:7 = 'mid'; else = 'high'", ["low", "low", "mid", "high", "mid", "high"]),
        ("lo:2 = 0; c(7, 10) = NA; NA = 9", ["0", "0", "3", "9", None, None]),
        ("1 = '5'; 3:hi = 1.5", ["5", "2", "1.5", None, "1.5", "1.5"]),
    ],
)
def test_car_recode(recodes, from_car):
    assert lift(rlike.car_recode([1, 2, 3, np.nan, 7, 10], recodes)).texts() == from_car
