VERSION = "0.5.0"
"""The version of verletcli, which is public as `verletcli.__version__`."""
