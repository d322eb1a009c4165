# Each target first installs the Debian packages that it lacks.

TOOLS := $(or $(HEDDLE_TOOLS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/heddle)
FUZZ_SECONDS := 600

.PHONY: build deb run test lint fuzz clean build-tests
.NOTPARALLEL:

build:
	@scripts/install-packages build
	@test -f build/build.ninja || cmake -S . -B build -G Ninja --log-level=WARNING
	@ninja -C build heddle

run: build
	build/heddle local --dir build/demo -- build/heddle run --tasks 4 --label -- \
	  sh -c 'echo "Hello from $$CONTAINER_ID on $$NM_HOST:$$NM_PORT"'

deb: build
	@scripts/install-packages deb
	@packaging/make-deb build

build-tests:
	@scripts/install-packages build test
	@scripts/install-test-tools
	@cmake -S . -B build -G Ninja --log-level=WARNING -DHEDDLE_TESTS=ON
	@ninja -C build

test: build-tests
	ctest --test-dir build --no-tests=error --output-on-failure --parallel $$(nproc)
	"$(TOOLS)/venv/bin/pytest" tests/e2e --numprocesses=$$(($$(nproc) + 1)) --maxprocesses=6

lint: build-tests
	@scripts/install-packages lint
	scripts/lint-other
	"$(TOOLS)/venv/bin/python" scripts/lint_cpp.py --cache "$(TOOLS)/lint"

fuzz:
	@scripts/install-packages build test fuzz
	@CC=clang-16 CXX=clang++-16 cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DHEDDLE_FUZZ=ON
	@ninja -C build-fuzz fuzzers
	scripts/fuzz $(FUZZ_SECONDS)

clean:
	rm -rf build build-fuzz
