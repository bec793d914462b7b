"""``--rscript`` with older releases of R. Only `make test-older-r` runs it.

It installs R 4.1 and R 3.6 beside the default one, which takes 3.2 GB.
"""

import pytest

from parity.bridge.home import Home
from parity.bridge.install import install
from tests.check.validate.projects import outcomes, run
from tests.check.validate.test_production import check_run, record
from tests.project import mutations
from tests.project.test_project import assert_all_the_same


@pytest.fixture(scope="module", params=["4.1", "3.6"])
def home(request):
    install(["randomForest"], r_version=request.param)
    return Home.current(request.param)


def test_a_project_runs_as_under_the_default_r(home, tmp_path):
    check_run(report := record(tmp_path, home.rscript))
    assert report.r["R"].startswith(home.r_version)


def test_its_models_are_compared(home, tmp_path):
    r = """
d <- read.csv("d.csv")
set.seed(1); tree <- rpart::rpart(x ~ z + y, d)
set.seed(1); forest <- randomForest::randomForest(x ~ z + y, d, ntree = 3)
logit <- other <- glm(y ~ x, binomial, d)
"""
    python = """
import parity
d = parity.read_table("d.csv")
tree = parity.rpart("x ~ z + y", d, seed=1)
forest = parity.random_forest("x ~ z + y", d, ntree=3, seed=1)
logit, other = (parity.glm(f"y ~ {name}", d, family="binomial") for name in "xz")
"""
    rows = "".join(f"{i * 1.25},{i * 7 % 11},{int(i % 3 == 0 or i > 45)}\n" for i in range(60))
    report = run(tmp_path, r, python, {"d.csv": f"x,z,y\n{rows}"}, rscript=home.rscript)
    same = dict.fromkeys(["d", "tree", "forest", "logit"], "same")
    assert outcomes(report) == same | {"other": "different"}, report.comparisons


def test_the_ported_project_is_the_same_as_under_r_4_1(tmp_path, monkeypatch):
    install(["randomForest", "caret", "yaml"], r_version="4.1")
    monkeypatch.chdir(tmp_path)
    mutations.ported(tmp_path)
    assert_all_the_same(report := mutations.validated(rscript=Home.current("4.1").rscript))
    assert report.r["R"].startswith("4.1")
