"""The lexer, parser and syntax tree of AnyDice programs."""
