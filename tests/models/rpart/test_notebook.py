from pathlib import Path

import pytest

nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))


def test_the_notebook_runs_and_shows_text_tables_and_pictures(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[3] / "docs" / "deploying.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=900, startup_timeout=600).execute(cwd=str(tmp_path))

    def shown(code):
        (cell,) = (c for c in notebook.cells if c.cell_type == "code" and code in c.source)
        return [output["data"] for output in cell.outputs if "data" in output]

    assert shown("fit.summary")[0]["text/plain"].startswith("Call:\nrpart(")
    assert "the surrogate Pclass is 1" in shown("why = ")[0]["text/plain"]
    assert "<table" in shown("why.table")[0]["text/html"]
    assert ["image/png" in data for data in shown("for row in")] == [True, True]
    assert "image/png" in shown("from_tree")[0]
    assert "text/html" in shown("compare_trees")[0]
    assert not [
        o for c in notebook.cells for o in c.get("outputs", ()) if o.get("name") == "stderr"
    ]
