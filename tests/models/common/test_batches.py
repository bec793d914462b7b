"""A file that is scored in batches gives what `predict` gives on its whole table."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.predict_file import csv_text, predict_file, write_parquet
from parity.rlang.reading import blocks, text_file
from parity.rlang.reading.expected import Column

STEPS = np.arange(40)
TRAIN = pd.DataFrame(
    {
        "x": STEPS / 8,
        "g": np.array(["a", "b", "c"])[STEPS % 3],
        "day": pd.date_range("2024-01-01", periods=40, freq="9D").date,
        "y": STEPS * 7 % 11 + STEPS,
        "c": np.array(["no", "yes"])[STEPS * 7 % 11 % 2],
    }
)
FORMATS = ["%d/%m/%Y", "%m/%d/%Y"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(text_file, "FIRST_PIECE", 60)
    monkeypatch.setattr(text_file, "PIECE", 30)
    monkeypatch.setattr(blocks, "TOP_ROWS", 4)


def forest():
    return parity.random_forest("c ~ x + g + day", TRAIN, ntree=2, seed=1)


def tuned_forest():
    once = {"tune_grid": {"mtry": [1]}, "resampling": "none", "seed": 1}
    return parity.train("c ~ x + g + day", TRAIN, method="rf", ntree=2, **once)


MODELS = {
    "tree": lambda: parity.rpart("y ~ x + g + day", TRAIN, minsplit=2, cp=0, xval=0),
    "class tree": lambda: parity.rpart("c ~ x + g + day", TRAIN, minsplit=2, cp=0, xval=0),
    "lm": lambda: parity.lm("y ~ scale(x) + g + day", TRAIN),
    "glm": lambda: parity.glm("c ~ x + g + day", TRAIN, family="binomial"),
    "forest": forest,
    "tuned forest": tuned_forest,
    "gbm": lambda: parity.gbm("y ~ x + g + day", TRAIN, n_trees=5, n_minobsinnode=1, seed=1),
}
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "x": st.sampled_from([1.0, 2.0, 0.375, 1.125, 2.25, 4.5, None]),
            "g": st.sampled_from(["a", "b", "c", "a", "b", "c", None]),
            "day": st.sampled_from(
                [*pd.to_datetime(["2024-02-09", "2024-11-01", "2024-06-25"]), None]
            ),
            "note": st.sampled_from(["1,2", "7", "0.5", "Total", "31/02/2024", "a\nb", "?"]),
        }
    ),
    min_size=1,
    max_size=14,
)


def save(table, file, form):
    """Write the table, and return the options that read it."""
    if file.suffix == ".parquet":
        table.assign(day=table["day"].dt.date).to_parquet(file, row_group_size=4)
        return {}
    table = table.assign(day=table["day"].dt.strftime(form))
    if file.suffix == ".xlsx":
        table.to_excel(file, index=False, na_rep="declined")
    else:
        marks = {"sep": ";", "decimal": ","} if file.suffix == ".txt" else {}
        table.to_csv(file, index=False, na_rep="declined", **marks)
    return {"na": "declined", "dates": FORMATS}


def scored(model, file, **options):
    return pd.concat(predict_file(model, file, **options), ignore_index=True)


def written(table):
    return "".join(csv_text([table])).split()[1:]


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@pytest.mark.parametrize("kind", MODELS)
def test_batches_give_what_the_whole_table_gives(kind, tmp_path):
    MODELS[kind]().save(tmp_path / "model.json")
    model = parity.load_model(tmp_path / "model.json")
    suffixes = st.sampled_from([".csv", ".txt", ".xlsx", ".parquet"])

    @settings(max_examples=12, deadline=None)
    @given(ROWS, suffixes, st.sampled_from(FORMATS), st.integers(1, 4))
    def check(rows, suffix, form, size):
        table = pd.DataFrame(rows).astype({"x": float, "day": "M8[s]"})
        file = tmp_path / f"new{suffix}"
        options = save(table, file, form)
        whole = parity.read_table(file, **options, text="note" if options else None)
        with warnings.catch_warnings(record=True, action="always") as said:
            found = scored(model, file, rows=size, **options)
        assert written(found) == written(pd.DataFrame(model.predict(whole)))
        lacking = found.iloc[:, 0].isna().sum()
        counts = [str(w.message).split()[0] for w in said if "no prediction" in str(w.message)]
        assert counts == ([str(lacking)] if lacking else [])

    check()


@pytest.mark.parametrize("fit", [forest, tuned_forest])
def test_ties_are_drawn_on_from_batch_to_batch(fit, tmp_path):
    model, table = fit(), pd.concat([TRAIN] * 3, ignore_index=True)
    assert (model.predict(table, "prob")["no"] == 0.5).sum() > 20
    expected = model.predict(table).tolist()
    table.to_csv(tmp_path / "new.csv")
    for _ in range(2):
        assert scored(model, tmp_path / "new.csv", rows=40)["c"].tolist() == expected


@pytest.mark.parametrize("late", [False, True])
def test_one_date_settles_the_format_of_all(tmp_path, late):
    cells = ["03/04/2024"] * 30
    cells.insert(30 if late else 0, "03/25/2024")
    (tmp_path / "new.csv").write_text("\n".join(["day", *cells]))
    model = parity.lm("y ~ day", TRAIN)
    expected = model.predict({"day": pd.to_datetime(cells, format="%m/%d/%Y")})
    assert scored(model, tmp_path / "new.csv", rows=2, dates=FORMATS)["y"].equals(expected)


def test_a_column_of_unknown_type_has_one_type(tmp_path):
    """The days alone would be counted in days, and the rest in seconds."""
    model = replace(parity.rpart("y ~ x", TRAIN, xval=0), inputs=Inputs((Column("x", "moment"),)))
    (tmp_path / "new.csv").write_text("x\n" + "1970-01-02\n" * 30 + "1970-01-02 09:00\n")
    with pytest.raises(parity.DataError, match="holds date-times"):
        next(predict_file(model, tmp_path / "new.csv", rows=2))


@pytest.mark.parametrize(
    ("content", "last"),
    [
        ("x;note\n" + "1.125;a\n" * 30 + "0.5;a\n", 0.5),
        ("x;note\n" + "1.125;1\n" * 30 + "2;0.5\n", 2),
        ("x\tnote\n" + "1.125\t1,2\n" * 30 + "2\t1,2\n", 2),
    ],
    ids=["shown late", "shown by another column", "not spoiled by another column"],
)
def test_the_decimal_mark_is_one_for_the_file(tmp_path, content, last):
    (tmp_path / "new.csv").write_text(content)
    model = parity.lm("y ~ x", TRAIN)
    expected = model.predict({"x": [1.125] * 30 + [last]})
    assert scored(model, tmp_path / "new.csv", rows=2)["y"].equals(expected)


def test_kept_columns_may_start_empty_and_gain_levels(tmp_path):
    ids = [None] * 100 + [f"n{at}" for at in range(300)]
    batches = (
        pd.DataFrame({"text": some, "level": some}, dtype=object).astype({"level": "category"})
        for some in (ids[:100], ids[100:])
    )
    write_parquet(batches, tmp_path / "out.parquet")
    table = parity.read_table(tmp_path / "out.parquet")
    assert table["text"].dropna().tolist() == table["level"].dropna().tolist() == ids[100:]
