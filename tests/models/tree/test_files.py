import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import DevianceTree, ModelFileError
from parity.models.common.model_json import model_from_json, model_to_json
from parity.rlang.serial.r_bytes import to_bytes
from parity.rlang.values.robject import RObject
from tests.models.forest.test_files import DATA, places

TREES = {y: parity.tree(f"{y} ~ .", DATA) for y in ("y", "fare")}


@pytest.mark.parametrize("response", TREES)
def test_a_file_predicts_alike_and_holds_rows_only_on_request(response, tmp_path):
    tree, file = TREES[response], tmp_path / "tree.json"
    tree.save(file)
    again = parity.load_model(file)
    assert "passenger" not in file.read_text(encoding="utf-8")
    assert again.predict(DATA).equals(tree.predict(DATA)) and str(again) == str(tree)
    parity.assert_same(again.prune(), tree.prune(), rtol=0)
    with pytest.raises(parity.ParityError, match="keep_rows=True"):
        again.summary()
    tree.save(file, keep_rows=True)
    assert str(parity.load_model(file).summary()) == str(tree.summary())


def test_rows_that_stopped_at_a_split_are_needed_for_pruning():
    tree = parity.tree("y ~ sex", DATA.assign(sex=DATA["sex"][2:]), na_action="pass")
    with pytest.raises(parity.ParityError, match="keep_rows=True"):
        tree.without_rows().prune()


def use(tree):
    assert len(tree.predict(DATA)) == len(DATA) and "root" in tree.text()
    assert tree.prune().size[-1] == 1 and "tree:" in str(tree.summary())


@settings(max_examples=120)
@given(st.sampled_from(list(TREES)), st.data())
def test_a_damaged_file_is_refused_or_works(response, data):
    saved = json.loads(model_to_json(TREES[response], keep_rows=True))
    *path, last = data.draw(st.sampled_from(list(places(saved))[1:]))
    holder = saved
    for key in path:
        holder = holder[key]
    holder[last] = data.draw(st.sampled_from([None, -1, 0, 99, 2**40, 0.5, "NaN", ":z", [], {}]))
    with suppress(parity.ParityError):
        use(model_from_json(json.dumps(saved).encode(), DevianceTree))


def test_a_root_without_weight_has_no_error_rate():
    saved = json.loads(model_to_json(TREES["y"], keep_rows=True))
    saved["nodes"]["n"][0] = 0
    assert "error rate: NaN" in str(model_from_json(json.dumps(saved).encode()).summary())


def fitted_in_r(r, call, then="NULL"):
    code = f"library(tree); d <- d[-3]; fit <- {call}; list(fit = fit, then = {then})"
    said = r.eval_object(code, d=DATA)
    return said.get("fit"), said.get("then")


@pytest.mark.parametrize(
    "call",
    [
        "tree(y ~ . + log(fare), d, y = FALSE, wts = FALSE)",
        "prune.tree(tree(fare ~ ., d, model = TRUE, x = TRUE), best = 2)",
    ],
)
def test_a_tree_saved_by_r_predicts_as_r_does(r, call, tmp_path):
    fit, expected = fitted_in_r(r, call, "as.numeric(predict(fit, d))")
    (tmp_path / "tree.rds").write_bytes(to_bytes(fit))
    parity.load_model(tmp_path / "tree.rds").save(tmp_path / "tree.json")
    predicted = parity.load_model(tmp_path / "tree.json").predict(DATA)
    assert np.array_equal(predicted.to_numpy().ravel(order="F"), expected.data)


def test_a_fit_whose_text_r_took_as_missing_is_refused(r):
    call = "suppressWarnings(tree(y ~ as.character(class_) + fare, d))"
    with pytest.raises(ModelFileError, match="make it a factor"):
        DevianceTree.from_r(fitted_in_r(r, call)[0])


def test_every_part_of_rs_fit_may_be_missing_or_short(r):
    def variants(value):
        for at, part in enumerate(value.data):
            changed = [RObject("NULL")]
            if part.type in ("integer", "double"):
                others = part.data[1:], part.data + 99
                changed += [RObject(part.type, data, part.attributes) for data in others]
            for one in [*changed, *(variants(part) if part.type == "list" else ())]:
                parts = [*value.data[:at], one, *value.data[at + 1 :]]
                yield RObject("list", parts, value.attributes)

    refused = 0
    for variant in variants(fitted_in_r(r, "tree(y ~ ., d)")[0]):
        try:
            tree = DevianceTree.from_r(variant)
        except ModelFileError:
            refused += 1
        else:
            with suppress(parity.ParityError):
                use(tree)
    assert refused > 15
