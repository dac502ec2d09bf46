"""Parameter sweeps, tuning and comparisons: questions about many dice at once."""
