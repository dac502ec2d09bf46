"""Parsers of the arguments that users type."""
