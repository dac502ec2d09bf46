"""What ordinary code needs in order to query a roll: the answers known so far, and a way to request another.

Such code is pure. When it needs an unknown answer it raises Fork, and is run again once for each answer.
"""

from collections.abc import Callable
from typing import Any

from ...core.errors import LimitError
from ..merge_keys import create_merge_key
from ..queries import QueryEvaluator
from ..state import SymbolicValue
from ..work import StrategyError

type Counts = tuple[int, ...]  # for each channel (pool or hand), how many of its dice show the current faces


class Query(SymbolicValue):
    """A function of the rolls whose value splits a path."""

    __slots__ = ()
    local_faces: range | None = None  # if set, the answer depends only on how many dice show these faces

    def compute_local_answer(self, counts: Counts) -> Any:
        """Return the answer, given the `counts` of an interval of equivalent faces that covers `local_faces`."""
        raise NotImplementedError


class Fork(BaseException):
    """The answer to `query` is needed. It is no Exception, so that it passes through callback wrappers."""

    def __init__(self, query: Query) -> None:
        self.query = query


class Failure(SymbolicValue):
    """An exception as a value. It is raised only on a path that actually reaches it."""

    __slots__ = ("error", "location")

    def __init__(self, error: Exception, location: int) -> None:
        self.roll_mask, self.error, self.location = 0, error, location


class QueryContext:
    """The state of one attempt that queries share. Faces are indices into `faces`, which is ascending."""

    def __init__(self, queries: QueryEvaluator, faces: list[Any]) -> None:
        self.queries = queries
        self.work = queries.work
        self.faces = faces
        self.face_indices = {create_merge_key(face): index for index, face in enumerate(faces)}
        self.answers: dict[Query, Any] = {}
        self.answer_count = 0  # of calls of `get_answer`; a result may be cached if it did not change
        self.local_queries: list[Query] = []  # a log of those answered from `counts`
        self.is_in_fold = False  # whether code runs for one element, where no path can be split
        self.current_faces = range(0)
        self.counts: Counts = ()
        self._interned: dict[Any, Any] = {}

    def get_interned[T](self, create: Callable[..., T], *arguments: Any) -> T:
        """Return `create(*arguments)`, reusing the object from an earlier call with interchangeable arguments."""
        key = create, create_merge_key(arguments)
        if key not in self._interned:
            self.work.add_work(20)
            self.work.transition_count += 1
            self._interned[key] = create(*arguments)
        return self._interned[key]  # type: ignore[no-any-return]

    def get_answer(self, query: Query) -> Any:
        """Return the answer to `query` on the current path, or raise Fork."""
        self.answer_count += 1
        if query in self.answers:
            return self.check_value(self.answers[query])
        faces, current_faces = query.local_faces, self.current_faces
        if faces and faces.start in current_faces and faces[-1] in current_faces:
            self.local_queries.append(query)
            return query.compute_local_answer(self.counts)
        raise Fork(query)

    def check_value(self, value: Any) -> Any:
        """Return `value`, or raise its exception if it is a Failure."""
        if type(value) is Failure:
            self.queries.location = value.location
            raise value.error
        return value

    def call_guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(*arguments)`, or a Failure if it raises an exception of its own."""
        try:
            return function(*arguments)
        except StrategyError, LimitError, RecursionError:
            raise
        except Exception as error:
            key = Failure, type(error), self.queries.location
            return self._interned.setdefault(key, Failure(error, self.queries.location))
