import pytest

from parity import ParityError
from parity.base.atomic_write import check_output


@pytest.mark.parametrize("name", ["lab.py", "Makefile", "page.html.R"])
def test_a_file_of_another_kind_is_not_replaced(name, tmp_path):
    check_output(tmp_path / name, ".html")
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(ParityError, match=r"will not replace .* not a \.html file"):
        check_output(tmp_path / name, ".html")


def test_a_file_of_the_same_kind_may_be(tmp_path):
    (tmp_path / "OLD.HTML").write_bytes(b"old")
    assert check_output(tmp_path / "OLD.HTML", ".htm", ".html") is None
