"""Every option, declared once.

The library's keywords, the command line's flags, the cases file, golden records and saved takes
all follow from these declarations. A command's `--help` imports them, so they must not import
NumPy or Pillow until a value is checked.
"""
