"""Fit one case in R and here, and list all that differs."""

import warnings
from pathlib import Path

import numpy as np

import parity
from parity.base.errors import RSessionError
from parity.check.same import differences
from parity.check.same.same_forests import first_different_tree
from parity.models.forest.faults import comparable, find_faults
from parity.models.forest.r_fit import r_fit
from parity.models.forest.r_reader import forest_from_r
from parity.rlang.rng import Stream
from tests.sweep.runner import Outcome, r_numbers

#: The seconds that R gets to grow a forest of which parity says that it cannot be grown.
PATIENCE = 20


def load(r):
    r.eval(Path(__file__).with_name("answers.R").read_text(encoding="utf-8") + "NULL")


def _answers(forest, new):
    whole = new.dropna()
    return {
        "response": lambda: forest.predict(new),
        "out_of_bag": forest.predict,
        "prob": lambda: forest.predict(new, "prob"),
        "counts": lambda: forest.predict(new, "vote", norm_votes=False),
        "oob_prob": lambda: forest.predict(type="prob"),
        "confusion": lambda: forest.confusion,
        "all": lambda: forest.predict(whole, "all"),
        "node": lambda: forest.predict(whole, "node"),
        "importance": forest.importance,
        "treesize": forest.treesize,
        "var_used": forest.var_used,
        "last_tree": lambda: forest.get_tree(forest.ntree),
    }


def run_case(r, case):
    with warnings.catch_warnings(action="ignore"):
        return _run(r, case)


def _run(r, case):
    stream, refusal = Stream(case.seed), None
    try:
        ours = parity.random_forest(*case.form(), **case.options | {"seed": stream})
    except parity.ParityError as error:
        refusal = str(error)
    sent = r_fit(*case.form(), case.options).values
    endless = refusal is not None and "no tree can be grown" in refusal
    code = "forest_answers(sent$call, sent$variables, sent$seed, new)"
    try:
        said = r.eval_object(code, timeout=PATIENCE if endless else None, sent=sent, new=case.new)
    except RSessionError:
        if not endless:
            raise
        load(r)
        return Outcome(["never-returns"])
    except parity.RError as error:
        return Outcome(refused=True) if refusal else Outcome([], [f"only R refuses: {error}"])

    theirs = forest_from_r(said.get("fit"))
    faults = [fault.name for fault in find_faults(theirs, case.options)]
    if refusal:
        expected = "nan-importance" in faults and not theirs.oob_times.any()
        return Outcome(faults, [] if expected else [f"only parity refuses: {refusal}"])
    if theirs.first_mended:
        return Outcome(faults, first_different_tree(ours, theirs, theirs.first_mended))
    found = differences(ours, comparable(theirs, ours))
    if not np.array_equal(stream.get_state(), said.get("state").data):
        found.append("the stream afterwards")
    if str(ours).split("\n") != said.get("text").data:
        found.append(f"the text:{ours}\n" + "\n".join(said.get("text").data))
    for name, answer in _answers(ours, case.new).items():
        expected = said.get(name).data
        if expected is None or ("nan-importance" in faults and name == "importance"):
            continue
        if not np.array_equal(r_numbers(answer()), expected, equal_nan=True):
            found.append(name)
    return Outcome(faults, found)
