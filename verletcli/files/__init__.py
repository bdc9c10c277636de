"""Reading users' text, and writing outputs so that nothing is lost."""
