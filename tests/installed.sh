#!/bin/sh
# Install parity as a user would, from a wheel and from a git URL, and use it outside the checkout.
set -eu
python=$1
checkout=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$python" -m pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
"$python" -m venv venv
for source in dist/*.whl "git+file://$checkout"; do
    echo "Installing from $source"
    venv/bin/pip install --quiet "$source"
    venv/bin/python -c "
from importlib.metadata import files
names = {file.name for file in files('rpart-parity')}
assert {'py.typed', 'LICENSE', 'README.md', 'boston.csv'} <= names, names"
    venv/bin/parity compare "Survived ~ Pclass + Sex + Age" titanic_train --method class --seed 1 --html page.html
    venv/bin/parity lab lenses -o lab
    venv/bin/pip uninstall --quiet --yes rpart-parity
done
