"""The engine, which knows nothing of pixels. docs/engine.md explains it.

Users may keep values of their own on bodies, joints and scenes. So members that only verletcli
needs start with an underscore, even those that its other packages use.
"""
