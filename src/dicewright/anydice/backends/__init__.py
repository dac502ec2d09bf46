"""The strategies that execute a function body."""
