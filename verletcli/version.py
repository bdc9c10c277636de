VERSION = "0.4.0"
"""The version of verletcli, which is public as `verletcli.__version__`."""
