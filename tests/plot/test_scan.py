import numpy as np
import pytest

import parity


def test_the_curve_and_its_tied_minimum():
    train = parity.load_dataset("titanic_train").rename(columns={"Age": "$x$"})
    scan = parity.cutpoints("Survived ~ `$x$`", train, np.arange(0.5, 90, 0.5), "group")
    figure = parity.plot_cutpoints(scan.iloc[::-1])
    curve, rings = figure.axes[0].lines
    assert curve.get_ydata().tolist() == scan["rmse"].tolist()
    assert rings.get_xdata().tolist() == [6, 6.5]
    assert "least RMSE: 0.4791137 at 6 and 6.5" in figure.svg()
    assert ">cut in $x$<" in figure.svg()
    deviance = parity.plot_cutpoints(scan, measure="deviance").axes[0].lines[0].get_ydata()
    assert deviance.tolist() == scan["deviance"].tolist()


def test_another_table_is_refused():
    with pytest.raises(parity.ControlError, match="needs the table that"):
        parity.plot_cutpoints(parity.load_dataset("lenses"))
