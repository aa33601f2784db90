name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make lint docs test-c

  # TSIR_DATA is unset, so the tests that need archive data skip.
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
          - os: macos-latest
          - os: windows-latest # other tests assume POSIX signals, devices or compilers
            paths: tsir_ref tests/backends tests/estimators tests/forest tests/models tests/paper
    runs-on: ${{ matrix.os }}
    env:
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: >-
          python -m pip install --constraint requirements.lock --build-constraint requirements.lock
          --editable ".[plot,dask,docs]" --group test --group docs
      - run: python -m pytest -n auto ${{ matrix.paths }}

  # [tool.cibuildwheel] in pyproject.toml selects the wheels and tests each one.
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install "cibuildwheel==4.4.*"
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl
