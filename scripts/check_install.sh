#!/usr/bin/env bash
# Install cutline as a user would, in a new environment outside the checkout, and try it there.
#   scripts/check_install.sh [wheel|git|lowest] [python]
# `git` installs the last commit by URL; `lowest` takes the oldest dependencies that pyproject.toml allows.
set -euo pipefail
how=${1:-wheel}
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${2:-python}" -m venv venv
if [ "$how" = git ]; then
    venv/bin/pip install -q "git+file://$checkout"
else
    venv/bin/pip wheel -q --no-deps "$checkout"
    pins=()
    if [ "$how" = lowest ]; then
        read -ra pins < <(venv/bin/python -c "
import tomllib
needs = tomllib.load(open('$checkout/pyproject.toml', 'rb'))['project']['dependencies']
print(*(need.replace('>=', '==') for need in needs))")
    fi
    venv/bin/pip install -q cutline-*.whl "${pins[@]}"
fi

venv/bin/cutline demo --csv demo.csv
venv/bin/cutline report demo.csv --label diagnosis --pos-label malignant --score logistic --html report.html >/dev/null
grep -q '<svg' report.html
# The compiled kernels and the path for large files must work with the main install alone, and agree with the usual one.
report() { venv/bin/cutline report demo.csv --label diagnosis --pos-label malignant --score logistic --json "$@"; }
auc() { venv/bin/python -c "import json, sys; print(json.load(sys.stdin)['auc'])"; }
usual=$(report | auc)
[ "$usual" = "$(CUTLINE_COMPILED=1 report | auc)" ]

venv/bin/pip install -q scikit-learn pandas # which the tutorial's own examples use
MPLBACKEND=Agg venv/bin/python - "$checkout/docs/tutorial.md" >/dev/null <<'PYTHON'
import re, sys
exec("\n".join(re.findall(r"^```python\n(.*?)^```", open(sys.argv[1], encoding="utf-8").read(), re.M | re.S)))
PYTHON
echo "The $how install works on $(venv/bin/python --version)."
