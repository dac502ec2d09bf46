"""The public classes and functions of the Python API."""
