"""``python -m parity``."""

from parity.cli.main import program

program()
