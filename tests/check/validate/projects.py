"""Write a small project, and read a report by name."""

from parity.check.validate.validation import validate


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.lstrip("\n"), "utf-8")


def run(folder, r, python, files=(), **options):
    write(folder, {"a.R": r, "a.py": python, **dict(files)})
    return validate(folder / "a.R", folder / "a.py", **options)


def checks(report):
    assert not report.problems, report.problems
    return {check.name.partition(" = ")[0]: check for check in report.comparisons}


def outcomes(report):
    """Return "same", "different" or "unverified" for each of R's names."""
    found = {name: "same" if check.same else "different" for name, check in checks(report).items()}
    return found | {name.partition(" = ")[0]: "unverified" for name in report.unverified}
