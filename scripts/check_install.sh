#!/usr/bin/env bash
# Install cutline as a user would, in a new environment outside the checkout, and try it there.
#   scripts/check_install.sh [wheel|git|lowest] [python]
# `git` installs the last commit by URL; `lowest` takes the oldest dependencies that pyproject.toml allows.
set -euo pipefail
how=${1:-wheel}
[[ $how =~ ^(wheel|git|lowest)$ ]] || { echo "usage: $0 [wheel|git|lowest] [python]" >&2; exit 2; }
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${2:-python}" -m venv "$scratch/venv"
cd "$scratch"

# The pins also hold for the second install below, which might otherwise upgrade them.
touch pins.txt
if [ "$how" = lowest ]; then
    venv/bin/python - "$checkout/pyproject.toml" >pins.txt <<'PYTHON'
import sys, tomllib
for need in tomllib.load(open(sys.argv[1], "rb"))["project"]["dependencies"]:
    print(need.replace(">=", "==", 1))
PYTHON
fi
install() { venv/bin/pip install -q --disable-pip-version-check --no-compile -c pins.txt "$@"; }
if [ "$how" = git ]; then
    install "git+file://$checkout"
else
    venv/bin/pip wheel -q --disable-pip-version-check --no-deps "$checkout"
    install cutline-*.whl
fi

report() { venv/bin/cutline report demo.csv --label diagnosis --pos-label malignant --score logistic "$@"; }
venv/bin/cutline demo --csv demo.csv >/dev/null
report --html report.html >/dev/null
grep -q 'image/svg+xml' report.html

# The path for large files must work with the main install alone, and agree with the usual one.
report >usual.txt
report --memory-limit 1kB >on-disk.txt
diff usual.txt on-disk.txt
venv/bin/python - <<'PYTHON'
import importlib.resources, cutline
ev = cutline.evaluate("diagnosis", "logistic", "malignant", data="demo.csv", memory_limit="1kB")
assert "temporary files" in ev.tally.without_rows, "that limit no longer sends the rows to disk"
assert (importlib.resources.files("cutline") / "py.typed").is_file()
PYTHON

install scikit-learn pandas # which the tutorial's own examples use
MPLBACKEND=Agg venv/bin/python - "$checkout/docs/tutorial.md" >/dev/null <<'PYTHON'
import re, sys
blocks = re.findall(r"^```python\n(.*?)^```", open(sys.argv[1], encoding="utf-8").read(), re.M | re.S)
assert blocks, "the tutorial has no examples"
exec("\n".join(blocks))
PYTHON
echo "The $how install works on $(venv/bin/python --version)."
