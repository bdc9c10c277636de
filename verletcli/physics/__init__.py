"""The engine, which knows nothing of pixels. docs/engine.md explains it.

Imports point one way: the kernels, then bodies and joints, the tables, stepping, and the scene.
"""
