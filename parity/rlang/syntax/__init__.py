"""R's expressions: one tree, its parser and deparser, and the matching of arguments."""
