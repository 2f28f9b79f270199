PYTHON ?= python3
SCENARIO ?= base

BIN := $(CURDIR)/.venv/bin
UV := .cache/uv/bin/uv
LAB := $(BIN)/python -m tests.lab --scenario $(SCENARIO)
export PATH := $(BIN):$(PATH)

.PHONY: setup demo lab test lint pytest molecule test-vm test-setup bench generate lock

setup: .venv/.runtime  ## Create .venv, from which the playbooks run against a real cluster

demo: .venv/.dev  ## Run the main playbook against the lab
	$(LAB) ansible-playbook playbooks/gpu_stress.yml -e gpu_mode=passthrough -e gpu_duration=20

lab: .venv/.dev  ## Keep a lab up; SCENARIO names a file in tests/lab/scenarios
	$(LAB)

test: lint pytest molecule

lint: .venv/.dev
	ruff check
	ruff format --check
	mypy
	ANSIBLE_COLLECTIONS_PATH=playbooks/collections ansible-lint --offline

pytest: .venv/.dev
	pytest --numprocesses 4 --dist worksteal

molecule: .venv/.dev
	$(LAB) molecule test
	$(BIN)/python -m tests.lab --scenario containers molecule test --scenario-name container

test-vm: .venv/.dev  ## Boot the rendered user data in a real VM; see docs/contributing.md
	pytest -m vm tests/vm

test-setup: .venv/.dev  ## Really run the guest's set-up in chroots, as root, and bake an image
	pytest -m setup tests/setup

bench: .venv/.dev  ## Measure the figures of docs/performance.md
	PYTHONPATH=playbooks/collections $(BIN)/python -m tests.benchmarks

generate: .venv/.dev  ## Rewrite the role's argument spec and the generated docs
	PYTHONPATH=playbooks/collections $(BIN)/python -m tools.generate

lock: $(UV)  ## Bring uv.lock in line with pyproject.toml
	$(UV) lock

.venv/.runtime: uv.lock | $(UV)
	$(UV) sync --frozen --inexact --no-dev --python $(PYTHON)
	touch $@

.venv/.dev: uv.lock | $(UV)
	$(UV) sync --frozen --python $(PYTHON)
	touch $@ .venv/.runtime

$(UV):
	$(PYTHON) -m venv .cache/uv
	.cache/uv/bin/pip install --quiet uv
