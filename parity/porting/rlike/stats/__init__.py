"""R's tests of hypotheses and its model matrix."""
