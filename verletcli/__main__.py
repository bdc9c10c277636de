"""Runs the command line for `python -m verletcli`."""

from verletcli.cli import main

main()
