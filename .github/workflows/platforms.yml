# Tests on Linux, macOS and Windows, and builds the wheels. docs/platforms.md has the compilers.
name: platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - run: make test

  macos:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: brew install cmocka ninja pkgconf
      - name: Test the library
        run: |
          cmake --preset release -DNEARFIT_CLI=OFF
          cmake --build build/release
          ctest --test-dir build/release --parallel 3 --output-on-failure
      - name: Build and run the command
        run: |
          brew install fast_float glib jansson pango readstat
          cmake --preset release -DNEARFIT_CLI=ON
          cmake --build build/release --target nearfit
          build/release/nearfit fit examples/engel.csv --grid 9 --plot build/engel.png

  windows:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v5
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: gcc:p cmake:p ninja:p pkgconf:p cmocka:p
      - run: cmake --preset release && cmake --build build/release
      - run: OBJDUMP=objdump tools/check_dll.sh build/release/libnearfit.dll
      - name: Test the library on each instruction set
        run: |
          for instructions in baseline avx2 avx512; do
              TEST_INSTRUCTIONS=$instructions ctest --test-dir build/release --parallel 4 --output-on-failure
          done

  r:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - name: Install and test the package
        shell: Rscript {0}
        env:
          NOT_CRAN: "true"
        run: |
          install.packages("remotes")
          remotes::install_deps("r", dependencies = TRUE)
          install.packages("r", repos = NULL, type = "source")
          testthat::test_dir("r/tests/testthat", package = "nearfit", load_package = "installed")

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Windows'
        id: msys2
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: gcc:p
      - if: runner.os == 'Windows'
        shell: pwsh
        run: Add-Content $env:GITHUB_PATH '${{ steps.msys2.outputs.msys2-location }}\ucrt64\bin'
      - run: python -m pip install "cibuildwheel==4.*"
      - run: python -m cibuildwheel --output-dir dist
      - if: matrix.os == 'ubuntu-24.04'
        run: pipx run build --sdist
      - uses: actions/upload-artifact@v5
        with:
          name: dist-${{ matrix.os }}
          path: dist
