"""The flat arrays that the kernels work on: building them, and keeping them in step."""
