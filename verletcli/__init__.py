"""Render, measure and guard Verlet physics animations."""
