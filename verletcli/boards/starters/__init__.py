"""Small boards to start from, which `verletcli new NAME --from STARTER` copies."""
