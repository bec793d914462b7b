import pytest

from parity import read_table
from parity.rlang.reading import blocks, text_file


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read


@pytest.fixture
def small_pieces(monkeypatch):
    """Make a file of a few lines go the way of a large one."""
    monkeypatch.setattr(text_file, "FIRST_PIECE", 40)
    monkeypatch.setattr(text_file, "PIECE", 25)
    monkeypatch.setattr(blocks, "TOP_ROWS", 4)
