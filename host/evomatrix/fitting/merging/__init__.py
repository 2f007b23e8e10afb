"""Combine what several boards learned. docs/merging.md explains it."""
