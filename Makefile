PYTHON ?= python3
BIN := .venv/bin
RECIPE ?= demo
PEERS ?= .peers

.PHONY: install run test bench figures reference constraints

install: .venv/installed

# Python is checked first: a failed attempt would leave a .venv that stays tied to it.
.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null || \
	  { echo 'RF Factory needs Python 3.11 or later, and $(PYTHON) is older or missing. Name another, as in: make PYTHON=python3.12' >&2; exit 1; }
	@$(PYTHON) -c 'import venv, ensurepip' 2> /dev/null || \
	  { echo '$(PYTHON) cannot make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv' >&2; exit 1; }
	@echo 'Installing into .venv. With PyTorch this takes a few minutes, and up to 6 GB.'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

run: install
	@$(BIN)/rffactory run $(RECIPE)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

# NAMES="build load" runs those alone.
bench: install $(PEERS)/installed
	$(BIN)/python benchmarks/compare.py --peers $(PEERS) $(NAMES)

# With our versions of NumPy, SciPy, Numba and PyTorch. TorchSig needs only the Python of torchaudio, whose compiled part
# loads beside no other build of PyTorch than its own.
$(PEERS)/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet -c constraints.txt -r $<
	rm -rf $(PEERS)/lib/python*/site-packages/torchaudio/lib
	touch $@

# The docs' measured figures and pictures, but for `bench`'s and a GPU's. It takes hours.
figures: install
	$(BIN)/rffactory run demo
	$(BIN)/python benchmarks/report_picture.py
	$(BIN)/python benchmarks/gallery.py
	$(BIN)/python benchmarks/parts.py
	$(BIN)/python benchmarks/demo.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/audit.py
	$(BIN)/python benchmarks/resume.py
	$(BIN)/python benchmarks/fuzz.py
	$(BIN)/python benchmarks/daemon.py
	$(BIN)/python benchmarks/cluster.py
	$(BIN)/python benchmarks/exporting.py
	$(BIN)/python benchmarks/ism.py
	$(BIN)/python benchmarks/ism.py --seed 1
	$(BIN)/python benchmarks/first_recipe.py
	$(BIN)/python benchmarks/indexing.py
	$(BIN)/python benchmarks/pretraining.py
	$(BIN)/rffactory run modulations
	$(BIN)/python benchmarks/radar.py radar
	$(BIN)/python benchmarks/radar.py radar_small
	$(BIN)/python benchmarks/v2x.py v2x
	$(BIN)/python benchmarks/v2x.py v2x_paper
	$(BIN)/python benchmarks/v2x_conventions.py
	$(BIN)/python benchmarks/emd.py
	$(BIN)/python benchmarks/drone.py
	$(BIN)/rffactory run drone_iq
	$(BIN)/python benchmarks/vgg_step.py
	$(BIN)/rffactory run benchmarks/drone_short.yaml
	$(BIN)/python benchmarks/unknown.py ism
	$(BIN)/python benchmarks/unknown.py drone
	$(BIN)/rffactory run drone_scenes
	$(BIN)/python benchmarks/collisions.py
	$(BIN)/python benchmarks/field.py
	$(BIN)/rffactory evaluate data/drone/models/best drone_field
	$(BIN)/rffactory run drone_wide
	$(BIN)/python benchmarks/field.py --model data/drone_wide/models/best --seconds 0
	$(BIN)/python benchmarks/live.py
	$(BIN)/python benchmarks/live.py --rate 35e6 --seconds 60
	$(BIN)/python benchmarks/live.py --rate 56e6 --seconds 60
	$(BIN)/python benchmarks/flowgraph.py

# After a change to a parameter model.
reference: install
	$(BIN)/python -m rffactory.recipe.reference > docs/reference.md
	$(BIN)/rffactory schema > rffactory/recipe/recipe.schema.json

# Records the versions in .venv as the tested ones.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
