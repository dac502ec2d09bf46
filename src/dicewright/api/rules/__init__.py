"""The Python front end of the symbolic executor: plain functions of a roll, evaluated without enumeration."""
