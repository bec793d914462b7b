"""Rewrites of the port in port_v3, whose answers are R's for the lab.R beside it."""

import random
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from parity.porting.answers import Answers
from parity.porting.output.writer import _TEST

PORTS = Path(__file__).parents[1]
HEAD, _, BODY = (PORTS / "port_v3" / "lab.py").read_text("utf-8").partition("= True\n")
HEAD += "= True\n"
LOOP = "for k in range(1, 4):\n    side = k + rate\n    squares[k - 1] = side**2"
LOADED = (
    'rlike.expect_unchanged("r_values/line18_used.json", d=d)\n'
    'smooth = rlike.load("r_values/line18_smooth.json")'
)
WRITE = 'rlike.write_csv(rlike.unlabelled(d[["kind", "height"]]), "heights.csv", row_names=False)'
#: For a piece of the port: right rewrites, and wrong ones with "# !" in the line to be named.
REWRITES = {
    "rate = 1.5": (
        ["rate = 1\nrate += 0.5", "half = 0.5\nprint('half', half)\nrate = np.float32(3 * half)"],
        ["rate = 1.25  # !", "rate = 1\nrate += 0.25  # !", "rate = 1.5\nrate *= 2  # !"],
    ),
    'd["height"] = (d["age"] + 2) * rate': (
        [
            'd["height"] = d["age"] + 2\nd["height"] *= rate',
            'd = d.assign(height=[(a + 2) * rate for a in d["age"]])\nprint(d.head())',
            'def up(d):\n    total = d["age"] + 2\n    return total * rate\nd["height"] = up(d)',
        ],
        [
            'd["height"] = (d["age"] - 2) * rate  # !',
            'd["height"] = d["age"] + 2\nd["height"] *= rate + 1  # !',
            'd["height"] = (d["Age"] + 2) * rate  # !',
        ],
    ),
    'print(rlike.table(d["kind"]))': (
        [
            'print(d["kind"].value_counts())',
            'print("kinds:", d.groupby("kind").size().to_dict())',
            'print(np.unique(d["kind"], return_counts=True)[1])',
        ],
        [
            'print(d["kind"].value_counts(normalize=True))  # !',
            'print(pd.Series({"oak": 2, "elm": 1, "ash": 3}))  # !',
        ],
    ),
    'total = d["height"].sum()\nprint(total)': (
        [
            'total = 0\nfor h in d["height"]:\n    total += h\nprint(f"in all {total}")',
            'print(total := sum(d["height"]))',
        ],
        [
            'total = d["height"].mean()  # !\nprint(total)',
            'total = d["height"].sum()\nprint(total + 1)  # !',
        ],
    ),
    'rlike.cat("a week:", total, "\\n")': (
        ['print("a week:", total)', 'print(f"a week: {total:.7g}")'],
        ['print("a week:", total * 7)  # !', 'print(f"a week: {total:.1f}")  # !'],
    ),
    LOOP: (
        [
            "squares = [(k + rate) ** 2 for k in (1, 2, 3)]\nsquares = np.array(squares)",
            "for k in range(3):\n    squares[k] = (k + 1 + rate) ** 2",
        ],
        [LOOP.replace("**2", "**3  # !"), LOOP.replace("k + rate", "k - rate  # !")],
    ),
    "    return 2 * x": (["    rate = 2\n    return x * rate"], ["    return 3 * x  # !"]),
    LOADED: (
        ["smooth = [30, 30, 30, 45, 27, 27]"],
        ['smooth = d["age"].rolling(3, center=True).median()  # !'],
    ),
    "parity.set_seed(3)": (
        ["parity.runif(5)\nparity.set_seed(3)"],
        ["parity.set_seed(4)  # !", "parity.set_seed(3)\nparity.runif(1)  # !"],
    ),
    'print(rlike.table(d["kind"], d["old"]))': (
        [
            'print(pd.crosstab(d["kind"], d["old"]))',
            'd["old"] = d["old"].astype(str)\nprint(pd.crosstab(d["kind"], d["old"]).to_numpy())',
        ],
        ['print(pd.crosstab(d["old"], d["kind"]))  # !'],
    ),
    'fit = parity.rpart("height ~ age", d, minsplit=2, xval=0)': (
        ['options = {"minsplit": 2, "xval": 0}\nfit = parity.rpart("height ~ age", d, **options)'],
        ['fit = parity.rpart("height ~ age", d, minsplit=5, xval=0)  # !'],
    ),
    WRITE: (
        ['d[["kind", "height"]].to_csv("heights.csv", index=False)', f"{WRITE}\nd.index += 10"],
        [
            'd[["kind", "height"]].round().to_csv("heights.csv", index=False)  # !',
            f'{WRITE}\nsame = d\nsame.loc[2, "age"] = 0  # !\nprint("done")',
            f"{WRITE}\nnoise[0] = 0  # !",
        ],
    ),
}
WRAPPINGS = [
    lambda code: code,
    lambda code: f'if __name__ == "__main__":\n{textwrap.indent(code, "    ")}',
    lambda code: f"def main():\n{textwrap.indent(code, '    ')}\nraise SystemExit(main())\n",
]


@pytest.fixture
def lab(tmp_path):
    return shutil.copytree(PORTS / "port_v3", tmp_path / "port") / "lab.py"


def rewritten(lab, changes, wrap=WRAPPINGS[0]):
    code = BODY
    for old, new in changes.items():
        assert code.count(old) == 1
        code = code.replace(old, new)
    lab.write_text(HEAD + wrap(code), "utf-8")
    return Answers(lab)


def marked_line(lab):
    [line] = [n for n, text in enumerate(lab.read_text().split("\n"), 1) if text.endswith("# !")]
    return line


def test_the_port_as_it_is_passes_statement_by_statement(lab):
    assert [found for _, _, found in Answers(lab).steps()] == [[]] * 19
    assert Answers(lab).verdict() == ""


@pytest.mark.parametrize(("old", "new"), [(a, b) for a, (bs, _) in REWRITES.items() for b in bs])
def test_a_right_rewrite_passes(lab, old, new):
    assert rewritten(lab, {old: new}).verdict() == ""


@pytest.mark.parametrize(("old", "new"), [(a, b) for a, (_, bs) in REWRITES.items() for b in bs])
def test_a_wrong_rewrite_fails_at_its_line(lab, old, new):
    assert rewritten(lab, {old: new}).differences()[0].line == marked_line(lab)


@pytest.mark.parametrize("seed", range(25))
def test_a_mistake_is_found_among_right_rewrites(lab, seed):
    draw = random.Random(seed)
    changes = {old: draw.choice(REWRITES[old][0]) for old in REWRITES if draw.random() < 0.6}
    wrap = draw.choice(WRAPPINGS)
    assert rewritten(lab, changes, wrap).verdict() == ""
    old = draw.choice(list(REWRITES))
    answers = rewritten(lab, changes | {old: draw.choice(REWRITES[old][1])}, wrap)
    assert answers.differences()[0].line == marked_line(lab), answers.verdict()


def test_statements_may_be_merged_and_moved(lab):
    shutil.rmtree(lab.with_name("r_values"))
    changes = {
        'total = d["height"].sum()\nprint(total)\ntotal = total / 7': (
            'print(d["height"].sum())\ntotal = d["height"].sum() / 7'
        ),
        "parity.set_seed(3)\nnoise = parity.runif(2)\n": "",
        "rate = 1.5": "parity.set_seed(3)\nrate, noise = 1.5, parity.runif(2)",
        LOADED: REWRITES[LOADED][0][0],
    }
    assert rewritten(lab, changes).verdict() == ""


@pytest.mark.parametrize(
    ("old", "statement", "text"),
    [
        ("print(doubled)\n", "line 17", "does not print"),
        (WRITE, "line 23", "does not write the file heights.csv"),
        ("noise = parity.runif(2)\n", "line 20", "noise is not set"),
        ("total = total / 7\n", "line 8", "total   Python: 277.5"),
    ],
)
def test_what_is_left_out_is_named(lab, old, statement, text):
    first = rewritten(lab, {old: ""}).differences()[0]
    assert first.statement.startswith(statement)
    assert text in first.text


def test_a_wrong_value_that_is_mended_later_is_still_the_cause(lab):
    changes = {"rate = 1.5": "rate = 2  # !", "squares = np": "rate = 1.5\nsquares = np"}
    assert rewritten(lab, changes).differences()[0].line == marked_line(lab)


def test_the_written_test_says_where_and_what(lab):
    rewritten(lab, {'(d["age"] + 2) * rate': "older * rate  # !", "1.5": '1.5\nolder = d["age"]'})
    lab.with_name("test_lab.py").write_text(_TEST.format(names=["lab.py"]), "utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    output = subprocess.run(command, cwd=lab.parent, capture_output=True, text=True).stdout
    line = marked_line(lab)
    assert (
        f"lab.py:{line}: the first difference from R arises in this line\n"
        '    d["height"] = older * rate  # !\n'
        f"or in one that leads to it: line {line - 1}\n"
        "R, line 3: d$height <- (d$age + 2) * rate\n"
        "d['height'].iloc[0]   Python: 18.0   R: 21.0\n"
    ) in output
    assert "1 failed" in output


@pytest.mark.parametrize("version", ["port_v1", "port_v2"])
def test_the_tests_of_earlier_ports_take_rewrites_too(tmp_path, version):
    lab = shutil.copytree(PORTS / version, tmp_path / "port") / "lab.py"
    code = lab.read_text("utf-8")
    lab.write_text(code.replace("print(fit)", "tree = fit\nprint('The tree:')\nprint(tree)"))
    answers = Answers(lab)
    assert answers.check() == {statement: [] for statement in answers.statements}
    lab.write_text(code.replace("minsplit=", "minsplit=20 + "))
    [statement] = [name for name, found in answers.check().items() if found]
    assert "fit <- rpart" in statement
