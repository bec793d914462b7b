"""caret's ``train``: resample, score the candidates, choose one and fit it."""
