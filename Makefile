# make run                          start the dashboard
# make run ARGS="--host 0.0.0.0"    with flags for `shiftlab serve`
# make test                         every check and test
# make test ARGS="tests/ml -x"      with arguments for pytest

PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
PINS := constraints.txt pyproject.toml
CAN_APT := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null
APT_INSTALL := apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -qq --no-install-recommends

.PHONY: run test lint chromium nginx

run: .venv/$(if $(findstring --scheduler,$(ARGS))$(SHIFTLAB_SCHEDULER),cluster,run).installed
	@exec $(BIN)/shiftlab serve $(ARGS)

test: lint chromium nginx
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -ra $(ARGS)

lint: .venv/test.installed .venv/node.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/node node_modules/typescript/bin/tsc

$(BIN)/pip:
	$(or $(PYTHON),$(error Shiftlab needs Python 3.11 or later; name one with PYTHON=...)) -m venv .venv

.venv/run.installed: $(PINS) | $(BIN)/pip
	$(BIN)/python -m pip install -c constraints.txt -e .
	@touch $@

.venv/cluster.installed: $(PINS) | $(BIN)/pip
	$(BIN)/python -m pip install -c constraints.txt -e ".[cluster]"
	@touch $@ .venv/run.installed

.venv/test.installed: $(PINS) | $(BIN)/pip
	$(BIN)/python -m pip install -c constraints.txt -e ".[test,cluster]"
	@touch $@ .venv/run.installed .venv/cluster.installed

# Node comes from a Python wheel, so the machine needs none of its own.
.venv/node.installed: package.json | .venv/test.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" npm install --no-package-lock --no-audit --no-fund
	@touch $@

# The browser tests take the chromium on PATH, or else Playwright's own.
chromium: .venv/test.installed
	@command -v chromium >/dev/null \
	|| { $(CAN_APT) && $(APT_INSTALL) chromium && command -v chromium; } \
	|| $(BIN)/playwright install chromium

# After chromium, since only one apt-get can run at a time.
nginx: | chromium
	@PATH="$$PATH:/usr/sbin" command -v nginx >/dev/null \
	|| { $(CAN_APT) && $(APT_INSTALL) nginx; } \
	|| echo "nginx is not installed, and the reverse-proxy tests need it."
