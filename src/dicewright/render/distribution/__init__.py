"""Distributions as text, CSV, JSON and charts."""
