PYTHON ?= python3
SCENARIO ?= base
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.13
# More than the cores of a small machine, because a test spends much of its time waiting for a simulated guest.
WORKERS ?= 5
# A worker takes a whole file, so that its fixtures are made once. tests/conftest.py gives the files their order.
IN_PARALLEL = --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder
TESTS ?= $(IN_PARALLEL)

BIN := $(CURDIR)/.venv/bin
UV := .cache/uv/bin/uv
LAB := $(BIN)/python -m tests.lab --scenario $(SCENARIO)
# Without its bytecode, every playbook of the tests would compile Ansible anew.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(BIN):$(PATH)

.PHONY: setup demo lab check test lint pytest molecule test-vm test-kubevirt test-setup test-oldest test-newest test-gpu
.PHONY: sanity bench bench-gpu generate screenshot lock quiet-lint-and-molecule

setup: .venv/.runtime  ## Create .venv, from which the playbooks run against a real cluster

demo: .venv/.dev  ## Run the main playbook against the lab
	$(LAB) ansible-playbook playbooks/gpu_stress.yml -e gpu_mode=passthrough -e gpu_duration=20

lab: .venv/.dev  ## Keep a lab up; SCENARIO names a file in tests/lab/scenarios
	$(LAB)

check: .venv/.dev  ## What is quick enough to run before every commit
	ruff check
	ruff format --check
	mypy
	pytest --numprocesses 2 --dist worksteal tests/unit tests/releases

test: .venv/.dev  ## Run lint and Molecule beside pytest; their output is shown if they fail
	@$(MAKE) --no-print-directory --jobs 2 pytest quiet-lint-and-molecule

quiet-lint-and-molecule:
	@output=$$($(MAKE) lint 2>&1 && $(MAKE) molecule 2>&1) || { printf '\n%s\n' "$$output"; exit 1; }

lint: .venv/.dev
	ruff check
	ruff format --check
	mypy
	ANSIBLE_COLLECTIONS_PATH=playbooks/collections ansible-lint --offline

pytest: .venv/.dev
	pytest $(IN_PARALLEL) -r fEs
	@echo "Left out for their length: the tests that boot a VM (make test-vm) or install a driver (make test-setup)."

molecule: .venv/.dev
	$(LAB) molecule test
	$(BIN)/python -m tests.lab --scenario containers molecule test --scenario-name container

test-vm: .venv/.dev  ## Boot the rendered user data in a real VM; see docs/contributing.md
	pytest -m vm tests/vm

test-kubevirt: .venv/.dev  ## The tests of VMs, against the real virt-api and virt-controller in KUBEVIRT_BIN
	@test -n "$(KUBEVIRT_BIN)" || { echo "Set KUBEVIRT_BIN to a folder with virt-api and virt-controller."; exit 2; }
	pytest $(TESTS) -m 'kubevirt and not vm' --kubevirt-bin="$(KUBEVIRT_BIN)"
	pytest -m vm tests/vm --kubevirt-bin="$(KUBEVIRT_BIN)"

test-setup: .venv/.dev  ## Really run the guest's set-up in chroots, as root, and bake an image
	pytest -m setup tests/setup

test-oldest: | $(UV)  ## pytest on the oldest supported Python and ansible-core; TESTS narrows it
	UV_PROJECT_ENVIRONMENT=.cache/oldest $(UV) sync --frozen --python $(OLDEST_PYTHON)
	$(UV) pip install --python .cache/oldest ansible==12.2.0 ansible-core==2.19.4 kubernetes==28.1.0
	.cache/oldest/bin/pytest $(TESTS)

test-newest: | $(UV)  ## The same on the newest ansible-core that PyPI has
	UV_PROJECT_ENVIRONMENT=.cache/newest $(UV) sync --frozen --python $(NEWEST_PYTHON)
	$(UV) pip install --python .cache/newest -P ansible -P ansible-core -P kubernetes ansible kubernetes
	.cache/newest/bin/pytest $(TESTS)

sanity: .venv/.dev  ## All of ansible-test sanity, on the built collection; needs the internet
	$(BIN)/python -m tests.packaging.sanity

test-gpu:  ## Test the built-in burner on this machine's GPUs; needs only Python and pytest
	$(PYTHON) -m pytest --confcutdir tests/gpu -m gputest -rs tests/gpu

bench-gpu:  ## Hold the built-in burner against its targets on this machine's first GPU, and between its GPUs
	export PYTHONPATH=playbooks/collections; \
	$(PYTHON) -m tests.gpu.bench_peers; peers=$$?; $(PYTHON) -m tests.gpu.bench && exit $$peers

bench: .venv/.dev  ## Measure the figures of docs/performance.md
	PYTHONPATH=playbooks/collections $(BIN)/python -m tests.benchmarks

generate: .venv/.dev  ## Rewrite the role's argument spec and the generated docs
	PYTHONPATH=playbooks/collections $(BIN)/python -m tools.generate
	$(BIN)/python -m tools.ptx

screenshot: .venv/.dev  ## Remake docs/report.png
	PYTHONPATH=playbooks/collections $(BIN)/python -m tests.screenshot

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
