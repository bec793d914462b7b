"""The entries of a configuration."""

from parity.porting.plain.facts import Facts
from parity.porting.plain.table import Match, Value, known, need, rewrite, tells


@tells("read_yaml", "yaml_load")
def settings(m: Match, file: Value | None = None, string: Value | None = None) -> Value:
    return m.exact(Facts(kind="settings"))


@rewrite("field", "item")
def entry(m: Match, x: Value, name: Value | None = None, which: Value | None = None) -> Value:
    """Where another file lacks the entry, Python stops. A lab that allows for that stays exact."""
    key = known(name or which).constant
    need(x.facts.kind == "settings" and isinstance(key, str) and key in (x.facts.about or ()))
    need(not {"is_null", "names"} & m.walker.used)
    return m.plain("X[N]", Facts(kind="settings", about=x.facts.about[key]), X=x, N=key)
