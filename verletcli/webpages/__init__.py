"""The HTML pages that verletcli writes."""
