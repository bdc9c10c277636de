name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*' && bash .ci/run

  goldens:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13"]
        pins: [""]
        include:
          - { os: ubuntu-latest, python: "3.11", pins: numpy==1.26.0 pillow==11.3.0 click==8.1.0 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install . ${{ matrix.pins }}
      - run: verletcli golden check --jobs 2
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: golden-failures-${{ strategy.job-index }}
          path: golden-failures
