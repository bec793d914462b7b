"""A notebook's code as one script, which prints what the notebook would show."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path

from parity.base.errors import DataError


def _printing(code: str) -> list[str]:
    """Return a cell's lines, each in its place. IPython's own commands are left out."""
    code = re.sub(r"(?m)^( *)(%%?[a-z]|![\w.]).*", r"\1pass", code)
    lines = re.sub(r"(?m)^( *)display\(", r"\1print(", code).split("\n")
    with suppress(SyntaxError):  # The script then fails in that line.
        match ast.parse("\n".join(lines)).body[-1:]:
            case [ast.Expr(ast.Call(ast.Name("print")))]:
                pass
            case [ast.Expr() as last] if not last.col_offset:
                end = (last.end_lineno or 0) - 1
                before, after = (
                    lines[end].encode()[part].decode()
                    for part in (slice(last.end_col_offset), slice(last.end_col_offset, None))
                )
                if not after.lstrip().startswith(";"):
                    lines[end] = f"{before}){after}"
                    lines[last.lineno - 1] = f"print({lines[last.lineno - 1]}"
    return lines


def as_script(notebook: Path) -> tuple[str, list[str]]:
    """Return the script, and for each of its lines the place in the notebook."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        code = {
            number: "".join(cell["source"])
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{notebook.name!r} is not a Jupyter notebook of format 4") from None
    lines = [
        (f"cell {n}, line {at}", x) for n in code for at, x in enumerate(_printing(code[n]), 1)
    ]
    return "\n".join(line for _, line in lines), [place for place, _ in lines]
