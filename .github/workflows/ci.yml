name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*' && bash .ci/run

  goldens:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
        pins: [""]
        include:
          - os: ubuntu-latest
            python: "3.11"
            pins: numpy==1.26.0 pillow==11.3.0 click==8.1.0 imageio==2.37.0
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install . ${{ matrix.pins }}
        env:
          VERLETCLI_MUST_COMPILE: "1"
      # A module that was built but does not load is passed over in silence. -I leaves out the checkout.
      - name: Check that the compiled modules are in use
        run: python -I -c "from verletcli.support.compiled import SOURCES, compiled; assert all(map(compiled, SOURCES))"
      - run: verletcli golden check --jobs 2
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: golden-failures-${{ strategy.job-index }}
          path: golden-failures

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
          python-version: "3.14"
      - run: python -m pip install cibuildwheel
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse
