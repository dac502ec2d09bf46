"""Restarting symbolic execution after a wrong prediction about which groups are dead."""

from collections.abc import Callable

from .pruning import SpeculationState
from .queries import QueryEvaluator
from .roll import QueryKey, QueryOrderError
from .work import WorkCounter

MAX_FACE_COUNT = 10_000  # sets of faces are bit masks
MAX_ROLL_COUNT = 48
_MAX_HOISTED_QUERIES = 4  # per roll


def execute_with_restarts[T](
    run_attempt: Callable[[QueryEvaluator], T], work: WorkCounter, track_unrolled_loops: bool
) -> T:
    """Return `run_attempt(queries)`, calling it with a new QueryEvaluator after each QueryOrderError.

    The first restart disables speculation, later ones hoist the offending query, and the last disables pruning.
    """
    hoisted_keys: dict[int, list[QueryKey]] = {}
    allow_pruning, speculation = True, SpeculationState()
    while True:
        try:
            return run_attempt(
                QueryEvaluator(work, speculation, hoisted_keys, allow_pruning, track_unrolled_loops)
            )
        except QueryOrderError as error:
            if speculation.is_used:
                speculation.is_allowed = speculation.is_used = False
                continue
            roll_keys = hoisted_keys.setdefault(error.query.roll.index, [])
            roll_keys.append((error.query.scores, error.query.ranks))
            if len(roll_keys) > _MAX_HOISTED_QUERIES:
                hoisted_keys, allow_pruning = {}, False
