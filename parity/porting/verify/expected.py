"""The effects in R that a translation must have too."""

from dataclasses import dataclass, field

from parity.rlang.values.robject import RObject


@dataclass
class Expected:
    #: By their names in Python.
    variables: dict[str, RObject] = field(default_factory=dict)
    shown: list[RObject] = field(default_factory=list)
    #: What R printed for each of those; None where it was told to print in another way.
    printed: list[str | None] = field(default_factory=list)
    #: All other output, with `PRINTED` for each value. None if Python's is in other words.
    text: str | None = None
    messages: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    #: By the name of a watcher, what it saw in R.
    watched: dict[str, RObject] = field(default_factory=dict)
    #: None if the random stream must stay where it was.
    stream: RObject | None = None
    #: False if the stream is put in its place afterwards, as after a plot that drew from it.
    watch_stream: bool = True
    #: Version 1 of the answers has these in the place of `text`: R's output if that is all trees,
    #: or if it is all from cat(), of which it compares the numbers.
    tree_text: str | None = None
    numerals: str | None = None
