"""The AnyDice front end of the symbolic executor: lowering to its IR, and the operations on symbolic values."""
