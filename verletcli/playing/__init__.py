"""`verletcli play`: a board played live in a browser, with the pointer recorded as a take."""
