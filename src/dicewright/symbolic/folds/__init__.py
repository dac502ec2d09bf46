"""Queries that are folds over the faces, for any pool or hand and for loops with state."""
