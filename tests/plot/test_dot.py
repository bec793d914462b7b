import html
import re

import pytest

import parity

STRING = r'"(?:[^"\\\n]|\\.)*"'
STATEMENT = rf"  (?:\w+|\d+ -> \d+) \[(?:\w+=(?:\w+|{STRING})(?:, )?)+\];"


def test_nodes_and_edges_are_the_trees(titanic_trees, tmp_path):
    fit = titanic_trees[17]
    text = parity.export_graphviz(fit, tmp_path / "tree.dot")
    assert (tmp_path / "tree.dot").read_text() == text
    assert [int(node) for node in re.findall(r"(?m)^  (\d+) \[", text)] == list(fit.frame.index)
    edges = re.findall(r'(\d+) -> (\d+) \[label="(.*)"\]', text)
    assert [int(child) // 2 for _, child, _ in edges] == [int(parent) for parent, _, _ in edges]
    ours = [label.replace(" ", "") for _, _, label in edges]
    assert ours == [label.replace(" ", "") for label in fit.labels(minlength=0)[1:]]
    assert '1 [label="0\\n0.38\\n100%"' in text


@pytest.mark.parametrize(
    "name", ["<script>", 'a"b', "$x$", '"]; x [', "end\\", r"\N", "&lt;", "年龄"]
)
def test_users_text_stays_text(tree_named, name):
    first, *statements, last = parity.export_graphviz(tree_named(name), main=name).splitlines()
    assert (first, last) == ("digraph tree {", "}")
    assert all(re.fullmatch(STATEMENT, statement) for statement in statements)
    labels = [re.search(f"label=({STRING})", statements[at])[1][1:-1] for at in (0, -1)]
    read = [html.unescape(re.sub(r"\\(.)", r"\1", label)) for label in labels]
    assert read == [name, f"{name} = q"]
