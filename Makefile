# Short names for the everyday commands. CMake does the building.
BUILD := build/release
VENV := build/venv
export PATH := $(CURDIR)/$(BUILD):$(CURDIR)/$(VENV)/bin:$(PATH)
export R_LIBS := $(CURDIR)/build/r-library
JOBS := $(shell getconf _NPROCESSORS_ONLN)

.PHONY: all demo test routes bench lint sanitize install deb clean everything

# The library and the command. Neither this nor `install` installs any system package.
all:
	@cmake --preset release -DNEARFIT_TESTS=OFF -DNEARFIT_PYTHON=OFF --log-level=WARNING >/dev/null || \
	    tools/setup.sh --explain command
	@cmake --build $(BUILD)

demo:
	@tools/setup.sh command plots
	@$(MAKE) --no-print-directory all
	nearfit fit examples/engel.csv -x income -y foodexp --grid 9 --format table
	nearfit fit examples/engel.csv -x income -y foodexp --plot build/engel.png >/dev/null 2>&1
	@echo "The picture is build/engel.png."

# The library, the command, the tests, and the Python and R packages in place.
everything:
	@tools/setup.sh build test deb
	@tools/venv.sh test
	@cmake --preset release -DNEARFIT_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python >/dev/null
	@cmake --build $(BUILD)
	@tools/r.sh install

test: everything
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	@! grep -h 'skipped:' $(BUILD)/Testing/Temporary/LastTest.log || true
	tools/r.sh test
	$(VENV)/bin/python -m pytest -q

# Installs the Python and R packages in every way that users do. Each compiles the library again.
routes: everything
	$(VENV)/bin/python -m pytest -q -m install
	tools/r.sh check

bench: everything
	@tools/setup.sh bench
	@tools/venv.sh bench
	bench_engine
	$(VENV)/bin/python -m bench
	$(VENV)/bin/python -m bench.matrix

lint: everything
	@tools/setup.sh lint
	@tools/venv.sh lint
	tools/lint.sh

# The site, with the Python reference. A broken link fails it.
.PHONY: docs
docs: everything
	@tools/venv.sh docs
	$(VENV)/bin/sphinx-build --quiet --fail-on-warning --fresh-env -c docs/site -d build/doctrees . build/site
	@echo "The site is build/site/index.html."

sanitize:
	@tools/setup.sh build lint
	tools/sanitize.sh

install: all
	cmake --install $(BUILD)

deb:
	@tools/setup.sh command plots deb
	@$(MAKE) --no-print-directory all
	cd $(BUILD) && cpack

clean:
	rm -rf build python/nearfit/*.so r/src/objects r/src/*.so
