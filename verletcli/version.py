VERSION = "0.3.0"
"""The version of verletcli, which is public as `verletcli.__version__`."""
