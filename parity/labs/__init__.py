"""Five well-known tutorials, worked in Python and in R."""

#: The labs. Each is the module, and the file in ``r_scripts/labs``, of its name with _ for -.
NAMES = ("titanic-rpart", "titanic-sklearn", "lenses", "titanic-network", "boston")
