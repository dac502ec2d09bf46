"""Truncations that change the odds without an error: depth limits, and cases without a result."""

from collections.abc import Hashable

type EventProbability = float | None  # None if it is unknown
type EventProbabilities = dict[Hashable, EventProbability]

# Any other event is a function that returned no result.
CALL_DEPTH_EVENT = "call depth"
EXPLODE_DEPTH_EVENT = "explode depth"


class TruncationEvents(dict[Hashable, EventProbability]):
    """The probability of each event in the case that is running."""

    def record(self, event: Hashable, probability: EventProbability) -> None:
        """Record an occurrence of `event` that is independent of the earlier ones."""
        previous = self.get(event, 0.0)
        self[event] = (
            None
            if probability is None or previous is None
            else previous + probability - previous * probability
        )

    def pop_all(self) -> tuple[tuple[Hashable, EventProbability], ...]:
        items = tuple(self.items())
        self.clear()
        return items

    def drain_into(self, totals: EventProbabilities, case_probability: float) -> None:
        """End a case: add its events to `totals`, weighted by `case_probability`."""
        for event, probability in self.items():
            previous = totals.get(event, 0.0)
            totals[event] = (
                None if probability is None or previous is None else previous + probability * case_probability
            )
        self.clear()
