VENV := .venv
BIN := $(VENV)/bin
UV := .bootstrap/bin/uv --config-file envs/uv.toml
CORES ?= all

.PHONY: demo setup test lint format lock suite

demo: setup
	$(BIN)/snakemake --cores $(CORES) --quiet rules
	@echo "Open $(CURDIR)/results/report/index.html"

setup: $(VENV)/.ready

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadscope

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile rules

# Pin the environment again, after a change to pyproject.toml.
lock: .bootstrap/bin/uv
	$(SCRATCH) $(UV) pip compile pyproject.toml --all-extras --group dev --universal \
		--python-version 3.12 --no-header --no-annotate --quiet --output-file envs/requirements.txt
	perl -pi -e "s/^# requirements: .*/# requirements: $$(cksum < envs/requirements.txt)/" envs/howsaid.yaml

# Expand the default CheckList suite again, after a change to its templates.
suite: setup
	$(BIN)/python -c "from howsaid.text import suite, templates; \
		templates.expand(templates.DEFAULT_TEMPLATES).write_csv(suite.DEFAULT_SUITE)"

# Building checklist installs a Jupyter extension, which must not land in the user's own folders.
SCRATCH := JUPYTER_DATA_DIR="$(CURDIR)/.bootstrap/jupyter" JUPYTER_CONFIG_DIR="$(CURDIR)/.bootstrap/jupyter"

.bootstrap/bin/uv:
	python3 -m venv .bootstrap
	.bootstrap/bin/pip install --quiet "uv==0.14.0"

$(VENV)/.ready: envs/requirements.txt pyproject.toml | .bootstrap/bin/uv
	$(UV) venv --quiet --allow-existing --python 3.12 $(VENV)
	$(SCRATCH) $(UV) pip sync --python $(VENV) envs/requirements.txt
	$(UV) pip install --python $(VENV) --no-deps --editable .
	touch $@
