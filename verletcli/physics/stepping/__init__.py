"""One step of a scene: all that happens around the kernels' substeps."""
