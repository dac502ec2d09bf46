"""The representation of a distribution, and what is read from one."""
