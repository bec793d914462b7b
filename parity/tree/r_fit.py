"""An rpart fit as R holds it, to and from a Tree."""

from parity.tree.r_fit_reader import tree_from_r
from parity.tree.r_fit_writer import tree_to_r

__all__ = ["tree_from_r", "tree_to_r"]
