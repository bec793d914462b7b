"""Fit one case in R and here, and list all that differs."""

import io
import warnings
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from parity.base.errors import RSessionError
from parity.check.same import differences
from parity.models.gbm.r_fit import ZERO_WEIGHTS, r_fit
from parity.models.gbm.r_reader import boosted_from_r
from parity.rlang.rng import Stream
from tests.sweep.runner import Outcome


def load(r):
    r.eval(Path(__file__).with_name("answers.R").read_text(encoding="utf-8") + "NULL")


def _numbers(table):
    return np.asarray(table, float).ravel("F")


def _grid(model, names, **options):
    """Return a partial dependence as R stores it, with levels as their numbers."""
    table = pd.DataFrame(model.partial_dependence(names, continuous_resolution=7, **options))
    axes = (table.index.get_level_values(name) for name in names)
    coded = [x if x.dtype == float else pd.factorize(x)[0] + 1 for x in axes]
    return np.concatenate([*coded, _numbers(table)])


def _answers(model, new, counts, names):
    some = max(counts[0], 1)
    return {
        "text": lambda: str(model).split("\n"),
        "summary": lambda: str(model.summary()).split("\n"),
        "shares": lambda: model.summary(some, order=False).table["rel.inf"],
        "influence": model.relative_influence,
        "ranked": lambda: model.relative_influence(model.n_trees, True, True).index.tolist(),
        "link": lambda: model.predict(new, unseen="missing"),
        "staged": lambda: model.predict(new, "response", n_trees=counts, unseen="missing"),
        "own": model.predict,
        "last_tree": lambda: model.pretty_tree(len(model.trees.sizes)),
        "c_splits": lambda: np.concatenate([[], *model.c_splits]),
        "one": lambda: _grid(model, names[:1]),
        "two": lambda: _grid(model, names, n_trees=some),
        "mean": lambda: model.partial_dependence(
            names[0], continuous_resolution=7, type="response"
        ),
    }


def faults_of(said):
    """Name the faults in R's answers, from those alone."""

    def holds(test, owner, *names):
        return all(test(x.data).all() for x in map(owner.get, names) if x.data is not None)

    fit, is_number = said.get("fit"), pd.notna
    kind, bag = fit.get("distribution").get("name").data[0], fit.get("bag.fraction").data[0]
    if not holds(np.isfinite, fit, "initF", "fit"):
        return ["scores-not-finite"]
    if kind in ("laplace", "multinomial") and 1 in said.get("first_sizes").data:
        return ["unset-count"]
    # Only rounding gives such a weight. R then reads the median from outside its array.
    if kind == "laplace" and said.get("least_weight").data[0] < 1e-9:
        return ["weightless-median"]
    sound = (
        holds(np.isfinite, fit, "train.error", "cv.error")
        and (bag == 1 or holds(is_number, fit, "oobag.improve"))
        and holds(is_number, said, "staged", "mean")
    )
    return [] if sound else ["figures-not-finite"]


def _different_trees(ours, fit):
    theirs = boosted_from_r(fit).trees.nodes
    return [] if all(map(np.array_equal, ours.trees.nodes, theirs)) else ["the trees"]


def run_case(r, case):
    with warnings.catch_warnings(action="ignore"):
        return _run(r, case)


def _run(r, case):
    stream, refusal, printed = Stream(case.seed), None, io.StringIO()
    try:
        with redirect_stdout(printed):
            ours = parity.gbm(*case.form(), **case.options | {"seed": stream})
    except parity.ParityError as error:
        refusal = str(error)
    asked = r_fit(*case.form(), case.options)
    rng, trees = np.random.default_rng(case.seed), case.options["n_trees"]
    counts = rng.integers(0, trees + 1, 3).tolist()
    bounded = () if refusal else zip(ours.variables, ours.deciles, strict=True)
    names = [v.name for v, ends in bounded if v.coded or np.isfinite(ends).all()]
    names = rng.permutation(names)[:2].tolist()
    plotted = [ours.names.index(name) + 1 for name in names]
    code = "gbm_answers(sent$call, sent$variables, sent$seed, new, counts, plotted)"
    try:
        said = r.eval_object(code, sent=asked.values, new=case.new, counts=counts, plotted=plotted)
    except RSessionError:
        load(r)
        return Outcome(["crash"], [] if ZERO_WEIGHTS in asked.faults else ["R crashes"])
    except parity.RError as error:
        if refusal or asked.faults:
            return Outcome([] if refusal else [asked.faults[-1].name], refused=bool(refusal))
        return Outcome([], [f"only R refuses: {error}"])
    if faults := faults_of(said):
        # A fold whose scores are not finite is an error here.
        sound = faults == ["figures-not-finite"] and not (refusal and "cv_folds" in case.options)
        if sound and refusal:
            return Outcome(faults, [f"only parity refuses: {refusal}"])
        return Outcome(faults, _different_trees(ours, said.get("fit")) if sound else [])
    if refusal:
        return Outcome([], [f"only parity refuses: {refusal}"])
    found = differences(ours, boosted_from_r(said.get("fit")))
    if not np.array_equal(stream.get_state(), said.get("state").data):
        found.append("the stream afterwards")
    if printed.getvalue().splitlines() != said.get("printed").data:
        found.append(f"what it prints:\n{printed.getvalue()}" + "\n".join(said.get("printed").data))
    answers = _answers(ours, case.new, counts, names)
    if faults := ["no-split"] * bool(np.isnan(said.get("shares").data).all()):
        del answers["summary"], answers["shares"], answers["ranked"]  # R divides 0 by 0.
    for name, answer in answers.items():
        expected = said.get(name)
        if expected.type == "character":
            if answer() != expected.data:
                found.append("\n".join([name, *answer(), *expected.data]))
        elif expected.type == "NULL" or (name == "mean" and not len(expected.data)):
            continue  # R was not asked, or has no such scale for this distribution.
        elif not np.array_equal(_numbers(answer()), expected.data):
            found.append(name)
    return Outcome(faults, found)
