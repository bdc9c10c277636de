"""Every option, declared once. The library, the cases file and the records derive from these."""
