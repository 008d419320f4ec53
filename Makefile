PYTHON ?= python3
VENV ?= .venv
# For test-packages. MATRIX=full tries every combination.
PYTHON_311 ?= python3.11
PYTHON_313 ?= build/python3.13/bin/python
export PATH := $(abspath $(VENV))/bin:$(PATH)
# Through the shell, since make looks for a lone command on the PATH that it was started with.
SHELL := /usr/bin/env bash

HAS_RUNTIME := $(filter x86_64,$(shell uname -m))
EDITABLE := pip install --quiet --no-build-isolation -Ccmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON
CORE_SOURCES := $(shell find logcore pylog/native -type f) CMakeLists.txt pyproject.toml
RUNTIME_SOURCES := $(shell find runtime -type f -not -name '*.pyc')
INSTALLED := $(VENV)/core.done $(if $(HAS_RUNTIME),$(VENV)/runtime.done)

.PHONY: demo test test-system test-packages lint sanitize fuzz torture bench clean

demo: $(INSTALLED)
	rm -rf demo
	IPEX_LOG_LEVEL=INFO IPEX_LOG_OUTPUT=demo/ipex.log IPEX_LOG_ROTATE_SIZE=1 python \
	  $(if $(HAS_RUNTIME),samples/resnet18.py --repeat 80,samples/hello.py)
	pylog stats demo/ipex.log
	tail -n 8 demo/ipex.log
	ls -l demo

test: $(INSTALLED) $(VENV)/dev.done
	pytest -m 'not system'

test-system: $(INSTALLED) $(VENV)/dev.done
	pytest -m system

test-packages: $(VENV)/dev.done $(PYTHON_313)
	tools/test-packages $(PYTHON_311) $(PYTHON_313) $(MATRIX)

lint: build/quill
lint sanitize fuzz: $(INSTALLED) $(VENV)/dev.done
	tools/$@

torture: $(VENV)/core.done
	python tests/torture.py

bench: $(INSTALLED) $(VENV)/dev.done $(VENV)/bench.done build/quill
	python benchmarks/cpp_lines.py
	python benchmarks/cpp_calls.py
	python benchmarks/python_speed.py
	python benchmarks/bridge_speed.py
	python benchmarks/writer_cost.py
	python benchmarks/torch_overhead.py
	python benchmarks/reader_follow.py
	python benchmarks/reader_speed.py
	python benchmarks/reader_export.py
	$(if $(HAS_RUNTIME),python benchmarks/runtime_overhead.py)
	$(if $(HAS_RUNTIME),python benchmarks/graph_speed.py)

clean:
	rm -rf $(VENV) build demo

# What pip does not have comes from conda-forge.
build/quill:  # only headers, which serve any processor
	micromamba create --quiet --yes --prefix $(abspath $@) -c conda-forge --platform linux-64 \
	  --no-deps quill=7.3.0

build/python3.13/bin/python:
	micromamba create --quiet --yes --prefix $(abspath build/python3.13) -c conda-forge python=3.13

$(VENV)/build.done: requirements/build.txt
	$(PYTHON) -m venv $(VENV)
	pip install --quiet -r $<
	touch $@

$(VENV)/dev.done $(VENV)/bench.done: $(VENV)/%.done: requirements/%.txt $(VENV)/build.done
	pip install --quiet -r $<
	touch $@

$(VENV)/core.done: $(CORE_SOURCES) $(VENV)/build.done
	$(EDITABLE) -Cbuild-dir=build/core -e .
	touch $@

$(VENV)/runtime.done: $(RUNTIME_SOURCES) $(VENV)/core.done
	$(EDITABLE) -e './runtime[samples]'
	touch $@
