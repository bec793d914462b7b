"""Fit one case in R and here, and list all that differs."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from parity.check.same import differences
from parity.check.same.same_trees import bits_differ
from parity.models.tree.faults import TOO_BIG, reads_stray_memory
from parity.models.tree.model import DevianceTree
from parity.models.tree.prune import TreeSequence
from parity.models.tree.r_fit import r_fit
from parity.rlang.rng import Stream
from parity.rlang.values.robject import RObject
from tests.sweep.runner import Outcome, r_numbers

#: What R's failure says, and the rule that sets the case aside for it.
RULES = {
    "tree is too big": "too-big",
    "crashed": "crash",
    "broken": "broken-tree",
    "singlenode": "single-node-fold",
}


def load(r):
    r.eval(Path(__file__).with_name("answers.R").read_text(encoding="utf-8") + "NULL")


def run_case(r, case):
    with warnings.catch_warnings(action="ignore"):
        try:
            request = r_fit(case.formula, case.data, case.options)
        except parity.ParityError as error:
            return Outcome([], [f"parity refuses to ask R: {error}"])
        code = "tree_answers(sent$call, sent$variables, seed, new, asked)"
        asked = {name: value for name, value in case.asked.items() if value is not None}
        if repeats := _passes_repeats(case.options):
            del asked["folds"]
        said = r.eval_object(code, sent=request.values, seed=case.seed, new=case.new, asked=asked)
        outcome = _compared(case, said, TOO_BIG in request.faults)
    outcome.faults += ["repeats-passed"] * repeats
    return outcome


def _attempt(function):
    try:
        return function()
    except parity.ParityError as error:
        return error


def _failure(answer):
    return "".join(answer.get("error").data or ())


def _compared(case, said, too_big):
    ours = _attempt(lambda: parity.tree(case.formula, case.data, **case.options))
    outcome, stream = Outcome(), Stream(case.seed)
    # Where we have a tree, R must fail just if `compare` foresees it. A crash may be a fold's.
    failure = _failure(said.get("fit"))
    if isinstance(ours, DevianceTree) and too_big != bool(failure) and failure != "crashed":
        return Outcome([], [f"too-big is foreseen: {too_big}, but R says {failure!r}"])
    if not _both_answer("fit", ours, said.get("fit"), outcome):
        return outcome
    theirs = DevianceTree.from_r(said.get("fit"))
    if reads_stray_memory(theirs.nodes, len(theirs.where)):
        return Outcome(["stray-memory"])
    if found := differences(ours, theirs):
        return Outcome([], found)
    for name, question in _questions(ours, case, said, stream).items():
        if (expected := said.get(name)).type != "NULL":
            answer = _attempt(question)
            if not _both_answer(name, answer, expected, outcome):
                continue
            # R takes these by products of matrices, whose rounding is its BLAS's.
            by_blas = name == "shared" or (name == "detail" and (ours.weights % 1).any())
            if not by_blas or not np.allclose(r_numbers(answer), expected.data, 1e-13, 0):
                outcome.differences += [f"{name}: {gap}" for gap in _gaps(answer, expected)]
    if not outcome.refused and not np.array_equal(stream.get_state(), said.get("state").data):
        outcome.differences.append("the stream afterwards")
    return outcome


def _passes_repeats(options):
    """R's folds then look up rows by names that the data lack, and fail or crash on the gaps."""
    rows = np.asarray(options.get("subset", []))
    repeats = rows.dtype != bool and len(set(rows.tolist())) < len(rows)
    return repeats and options.get("na_action") == "pass"


def _both_answer(name, ours, theirs, outcome):
    """Where either fails, note in the outcome what that means."""
    failure, refusal = _failure(theirs), isinstance(ours, parity.ParityError)
    if rule := next((rule for words, rule in RULES.items() if words in failure), None):
        outcome.faults.append(rule)
    elif failure and refusal:
        outcome.refused = True
    elif failure or refusal:
        outcome.differences.append(
            f"{name}: only {'R' if failure else 'parity'} refuses: {failure or ours}"
        )
    return not (failure or refusal)


def _questions(tree, case, said, stream):
    new, asked = case.new, case.asked
    how = {"method": asked["method"], "loss": asked.get("loss")}
    costs = {"nwts": asked["nwts"], "eps": asked["eps"]}
    return {
        "text": lambda: f"{tree}\n{tree.summary()}\n{tree.text(asked['pretty'])}",
        "deviance": lambda: [tree.deviance()],
        "residuals": tree.residuals,
        "fitted": tree.predict,
        "vector": lambda: tree.predict(new),
        "where": lambda: tree.predict(new, "where"),
        "new_tree": lambda: tree.predict(new, "tree", **costs),
        "misclass": lambda: [tree.misclass()],
        "detail": lambda: tree.misclass(detail=True),
        "pearson": lambda: [*tree.residuals("pearson"), *tree.residuals("deviance")],
        "class": lambda: pd.concat(tree.predict(x, "class", seed=stream) for x in (None, new)),
        "shared": lambda: tree.predict(new, split=True),
        "sequence": lambda: tree.prune(**how),
        "tested": lambda: tree.prune(newdata=new, **how, **costs),
        "several": lambda: tree.prune(said.get("k").data, **how),
        "one": lambda: tree.prune(said.get("k").data[0], **how),
        "best": lambda: tree.prune(best=asked["best"], **how),
        "snipped": lambda: tree.snip(said.get("nodes").data),
        "cv": lambda: tree.cv(k=asked["folds"], eps=asked["eps"], seed=stream, **how),
    }


def _gaps(ours, theirs: RObject):
    if isinstance(ours, DevianceTree):
        if theirs.classes:
            return differences(ours, DevianceTree.from_r(theirs))
        texts = theirs.get("text")
        text_gaps = _gaps(f"{ours}\n{ours.summary()}", texts) if texts.data else []
        return _gaps(ours, theirs.get("fit")) + text_gaps
    if isinstance(ours, TreeSequence):
        numbers = np.concatenate([ours.size, ours.dev, ours.k])
        return _gaps(numbers, theirs.get("numbers")) + _gaps(str(ours), theirs.get("text"))
    if isinstance(ours, str):
        pairs = zip([*ours.split("\n"), None], [*theirs.data, None], strict=False)
        return [f"{a!r} for {b!r}" for a, b in pairs if a != b][:1]
    mine, other = r_numbers(ours), theirs.data
    if mine.shape != other.shape:
        return [f"{len(mine)} numbers for {len(other)}"]
    return [
        f"[{at}] {mine[at]} for {other[at]}" for at in np.flatnonzero(bits_differ(mine, other))[:1]
    ]
