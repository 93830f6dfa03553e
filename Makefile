# make run                          start the dashboard
# make run ARGS="--host 0.0.0.0"    with flags for `shiftlab serve`
# make quick                        lint, types, and the tests that need no server or browser
# make test                         the same, with real servers and Chromium
# make slow                         the rest: full-size results, other browsers, nginx, Dask, LaTeX, the wheel
# make quick ARGS="tests/ml -n 0"   with arguments for pytest; -n 0 runs it in one process
# make lint                         ruff, mypy, import-linter and tsc alone
# make scripts                      the scripts' tests in Node alone

# A Python for which constraints.txt has wheels comes before a newer one.
PYTHON ?= $(shell for newest in 14 99; do for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $$newest))" 2>/dev/null \
	&& echo $$python && break 2; done; done)
BIN := .venv/bin
EXTRAS := fast,parquet,pretrained
PIP_INSTALL := $(BIN)/python -m pip install -c constraints.txt
PINS := constraints.txt pyproject.toml
CAN_APT := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null
APT_INSTALL := apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -qq --no-install-recommends

# A test file stays in one process, so its fixtures are made once. tests/conftest.py sets the order.
# The tests start hundreds of processes, which would each compile the source if none could save it.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -ra \
	-n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder
# pip, apt and the linters each use one core, so each runs beside other work.
SIDE_BY_SIDE := --no-print-directory -j 2
# A test has the markers of its folders. `test` and `slow` divide all the tests between them by these.
SLOW := results or deployment or other_browsers
# Without the headless shell, the tests take the chromium on PATH, or else Playwright's own.
PLAYWRIGHT_CHROMIUM := command -v chromium-headless-shell >/dev/null \
	|| command -v chromium >/dev/null || $(BIN)/playwright install chromium

.PHONY: run quick test slow pytest scripts lint chromium programs

run: .venv/$(if $(findstring --scheduler,$(ARGS))$(SHIFTLAB_SCHEDULER),cluster,run).installed
	@exec $(BIN)/shiftlab serve $(ARGS)

quick: .venv/node.installed
	@$(MAKE) $(SIDE_BY_SIDE) lint scripts pytest MARKERS="not ($(SLOW) or system or browser)"

test:
	@$(MAKE) $(SIDE_BY_SIDE) .venv/node.installed chromium
	@$(PLAYWRIGHT_CHROMIUM)
	@$(MAKE) $(SIDE_BY_SIDE) lint scripts pytest MARKERS="not ($(SLOW))"

slow:
	@$(MAKE) $(SIDE_BY_SIDE) .venv/test.installed programs
	@$(PLAYWRIGHT_CHROMIUM)
	@$(MAKE) --no-print-directory pytest MARKERS="$(SLOW)"

# The kernels are compiled first, so that no test's time limit has to allow for that.
pytest: .venv/test.installed
	-$(BIN)/python -m shiftlab.kernels
	$(PYTEST) -m "$(MARKERS)" $(ARGS)

scripts: .venv/test.installed
	$(BIN)/node --import ./tests/js/page.js --test --test-isolation=none "tests/js/**/*.test.js"

lint: .venv/test.installed .venv/node.installed | .venv/typed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	MYPYPATH=.venv/typed $(BIN)/mypy examples --follow-imports silent --cache-dir .mypy_cache/examples
	$(BIN)/lint-imports
	$(BIN)/python -m tests.api_types
	$(BIN)/node node_modules/typescript/bin/tsc

$(BIN)/pip:
	$(or $(PYTHON),$(error Shiftlab needs Python 3.11 or later; name one with PYTHON=...)) -m venv .venv

# Shiftlab starts without an optional part that cannot be installed, and says so where it is needed.
.venv/run.installed: $(PINS) | $(BIN)/pip
	@for wanted in ".[$(EXTRAS)]" ".[fast,parquet]" ".[parquet,pretrained]" ".[fast]" ".[parquet]" ".[pretrained]" .; \
	do echo "Installing $$wanted"; \
	$(PIP_INSTALL) --only-binary llvmlite,numba,pyarrow,tokenizers,hf-xet -e "$$wanted" && exit; done
	@touch $@

.venv/cluster.installed: $(PINS) | .venv/run.installed
	$(PIP_INSTALL) -e ".[cluster]"
	@touch $@

# The tests import a small part of what this installs, and compile that part as they go.
.venv/test.installed: $(PINS) | $(BIN)/pip
	$(PIP_INSTALL) --no-compile -e ".[$(EXTRAS),cluster,test]"
	@touch $@ .venv/run.installed .venv/cluster.installed

# mypy cannot see an editable install, so this shows it `app` under the name that examples import.
.venv/typed: | $(BIN)/pip
	mkdir -p $@ && ln -sfn ../../app $@/shiftlab

# Node comes from a Python wheel, so the machine needs none of its own.
.venv/node.installed: package.json | .venv/test.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" npm install --no-package-lock --no-audit --no-fund
	@touch $@

chromium:
	@command -v chromium-headless-shell >/dev/null \
	|| { $(CAN_APT) && $(APT_INSTALL) chromium-headless-shell; } || true

# These come after Chromium, since only one apt-get can run at a time.
programs: chromium
	@for program in nginx firefox-esr WebKitWebDriver xvfb-run pdflatex; do \
	PATH="$$PATH:/usr/sbin" command -v $$program >/dev/null \
	|| { $(CAN_APT) && $(APT_INSTALL) nginx firefox-esr webkit2gtk-driver xvfb xauth texlive-latex-base; } \
	|| echo "$$program is not installed, and some of the slow tests need it."; done
