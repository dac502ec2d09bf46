"""The process entry point: `dicewright` and `python -m dicewright`."""

import gc

_ALLOCATIONS_PER_COLLECTION = 100_000  # more than start-up makes


def run_program() -> int:
    """Run the command line in a process of its own, and return the exit status.

    Garbage collection during imports and at exit would be a fifth of a small command's time. Its settings are
    global, so they are not in `main`, which other programs may call.
    """
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from .cli.main import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(run_program())
