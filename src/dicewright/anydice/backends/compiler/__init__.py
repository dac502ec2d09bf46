"""Compilation of frequently run function bodies to Python, specialized for the types of their inputs."""
