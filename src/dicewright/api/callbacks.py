"""Converts the functions, mappings and collections of faces that users pass into callables for the engine."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from operator import attrgetter
from types import FunctionType, MethodType
from typing import Any

from .. import limits
from ..core.budget import get_current_budget
from ..core.distribution.weights import Distribution, Outcome, is_number
from ..core.errors import DiceError, LimitError, truncate_repr
from ..core.ops.piecewise import PiecewiseFunction, Predicate
from ..core.ops.pushforward import OutcomeFunction, resolve_value
from ..core.ops.validation import DistributionProvider, raise_function_error


def get_sample_outcomes(*distributions: Distribution) -> list[Outcome]:
    """Return one outcome of each type that `distributions` show."""
    samples: dict[type, Outcome] = {}
    for distribution in distributions:
        outcomes = (
            distribution.get_stored_bounds()
            if distribution.is_integer and distribution.total
            else distribution.weights
        )
        samples |= {type(outcome): outcome for outcome in outcomes}
    return list(samples.values())


class _FaceSet:
    """The faces that one value selects: itself, or the members of a collection or of the collections in it."""

    def __init__(self, faces: Any, samples: Collection[Outcome]) -> None:
        self.members: set[Outcome] = set()
        self.ranges: list[range] = []
        self._samples = samples
        self._add_faces(faces)

    def __contains__(self, face: Outcome) -> bool:
        return face in self.members or (
            isinstance(face, int) and any(int(face) in each for each in self.ranges)
        )

    def _add_faces(self, faces: Any) -> None:
        if isinstance(faces, DistributionProvider):
            raise DiceError(
                "A die cannot pick out faces: `die >= 5` is a new, separate roll.",
                "Use a function, such as `lambda face: face >= 5`, or list the faces.",
            )
        if faces is None:
            raise DiceError("None picks out no faces.", "Give a face, a set of faces or a function.")
        if isinstance(faces, range):
            self.ranges.append(faces)
        elif is_collection(faces, self._samples):
            for member in collect_values(faces):
                self._add_faces(member)
        elif type(face := resolve_value(faces)) is Distribution:
            raise DiceError("A die cannot be among the faces to pick out.")
        else:
            self.members.add(face)

    def get_examples(self) -> list[Outcome]:
        """Return values of every type that is selected."""
        return [*self.members, *[each.start for each in self.ranges]]


def is_collection(value: object, samples: Collection[Outcome]) -> bool:
    """Return whether `value` lists several faces. A tuple or frozenset is one face if `samples` has one like it."""
    if isinstance(value, tuple | frozenset):
        depth = _get_nesting_depth(value)
        return not any(_have_same_type(value, each) and _get_nesting_depth(each) >= depth for each in samples)
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and not _is_enum_member(value)


def _is_enum_member(value: object) -> bool:
    return hasattr(type(value), "__members__")  # the members of a Flag are iterable


def _get_nesting_depth(value: object) -> int:
    """Return the number of tuples or frozensets that `value` and all of its members are nested in."""
    if not isinstance(value, tuple | frozenset):
        return 0
    return 1 + min(map(_get_nesting_depth, value), default=0)


def _have_same_type(a: Outcome, b: Outcome) -> bool:
    """Return whether values like `a` and `b` can be equal."""
    if is_number(a) or is_number(b):
        return is_number(a) and is_number(b)
    return any(isinstance(a, base) and isinstance(b, base) for base in (str, tuple, type(a), type(b)))


def require_matching_type(face: Outcome, samples: Collection[Outcome]) -> None:
    """Raise DiceError if `face` has a type that none of `samples` has, so that a test for it could never pass."""
    if samples and not any(_have_same_type(face, sample) for sample in samples):
        raise _create_mismatch_error(
            face,
            samples,
            "Give a face, a set or range of faces, or a function such as `lambda face: face >= 5`.",
        )


def require_plausible_outcome(value: Outcome, samples: Collection[Outcome]) -> None:
    """Raise DiceError if `value` is a test, an index or a name that was mistaken for an outcome like `samples`.

    This is weaker than `require_matching_type`: numbers and words often share a die, where either may be absent.
    """
    if not samples or any(_have_same_type(value, sample) for sample in samples):
        return
    if (
        callable(value)
        or isinstance(value, tuple | frozenset)
        or all(isinstance(sample, tuple) for sample in samples)
        or (isinstance(value, str) and (any(map(str.isdigit, value)) or any(map(_is_enum_member, samples))))
    ):
        raise _create_mismatch_error(
            value, samples, "Give one outcome. For a test, use `chance`; for a component, `get_marginal`."
        )


def _create_mismatch_error(value: Outcome, samples: Collection[Outcome], hint: str) -> DiceError:
    sample = next(iter(samples))
    return DiceError(f"{truncate_repr(value)} cannot match outcomes such as {truncate_repr(sample)}.", hint)


def coerce_predicate(faces: Any, samples: Collection[Outcome] = ()) -> Predicate:
    """Return a test from a function, from a collection of faces, or from one face.

    `samples` has an outcome of each type that the test will receive, if those are known.
    """
    if callable(faces) and not isinstance(faces, DistributionProvider):
        return unpack_arguments(faces)
    face_set = _FaceSet(faces, samples)
    if not samples and isinstance(faces, tuple | frozenset):
        face_set.members.add(resolve_value(faces))
    for face in {type(face): face for face in face_set.get_examples()}.values():
        require_matching_type(face, samples)
    test = face_set.__contains__ if face_set.ranges else face_set.members.__contains__
    return PiecewiseFunction(test, [*face_set.members, *face_set.ranges])


def coerce_function(
    rule: OutcomeFunction | Mapping[Outcome, Any], samples: Collection[Outcome] = ()
) -> OutcomeFunction:
    """Return a function of one outcome. A mapping replaces the outcomes that its keys select, and keeps the rest."""
    if not isinstance(rule, Mapping):
        return unpack_arguments(rule)
    replacements: dict[Outcome, Any] = {}
    collections: list[tuple[Any, _FaceSet, Any]] = []
    for key, value in rule.items():
        if is_collection(key, samples):
            collections.append((key, _FaceSet(key, samples), value))
        else:
            replacements[resolve_value(key)] = value
    examples = [*replacements, *[face for _, face_set, _ in collections for face in face_set.get_examples()]]
    if examples and not any(_have_same_type(face, sample) for face in examples for sample in samples):
        require_matching_type(examples[0], samples)
    for key in replacements:
        if callable(key) or (isinstance(key, str) and any(map(str.isdigit, key))):  # such as "1-3"
            require_matching_type(key, samples)

    def replace_outcome(outcome: Outcome) -> Any:
        if outcome in replacements or not collections:
            return replacements.get(outcome, outcome)
        matches = [(key, value) for key, face_set, value in collections if outcome in face_set]
        if len(matches) > 1 and any(value is not matches[0][1] for _, value in matches):
            raise DiceError(
                f"{truncate_repr(outcome)} is in both {' and '.join(truncate_repr(key) for key, _ in matches[:2])}.",
                "Put each outcome in one key. `range(2, 7)` ends at 6.",
            )
        return matches[0][1] if matches else outcome

    ranges = [each for _, face_set, _ in collections for each in face_set.ranges]
    return PiecewiseFunction(replace_outcome, [*examples, *ranges])


def collect_values(values: Iterable[Any]) -> list[Any]:
    """Return `values` as a list, or raise LimitError if there are more than a die can have."""
    if isinstance(values, range) and values[limits.MAX_OUTCOME_COUNT :]:
        get_current_budget().check_allocation((values[-1] - values[0]) // values.step + 1, 0)
    collected = list(islice(values, limits.MAX_OUTCOME_COUNT + 1))
    if len(collected) > limits.MAX_OUTCOME_COUNT:
        raise LimitError(f"This has more than {limits.MAX_OUTCOME_COUNT:,} items.")
    return collected


def count_required_parameters(rule: Any) -> int:
    """Return the number of positional parameters of `rule` that have no default; 0 if it is not a Python function."""
    function = rule if type(rule) is MethodType else getattr(rule, "__wrapped__", rule)
    return (
        function.__code__.co_argcount - len(function.__defaults__ or ())
        if type(function) is FunctionType
        else 0
    )


def unpack_arguments(rule: OutcomeFunction, other_count: int = 0) -> OutcomeFunction:
    """Return `wrap_exceptions(rule)`, with a tuple as first argument unpacked if `rule` names its components.

    The components of a named tuple are matched by name if it has one for every parameter, and otherwise by
    position. `other_count` is the number of arguments that follow the first.
    """
    if (component_count := count_required_parameters(rule) - other_count) <= 1:
        return wrap_exceptions(rule)
    names = getattr(rule, "__wrapped__", rule).__code__.co_varnames[:component_count]
    name_set, get_components = frozenset(names), attrgetter(*names)

    def call_unpacked(first: Outcome, *others: Outcome) -> Any:
        try:
            if not isinstance(first, tuple):
                return rule(first, *others)
            if type(first) is not tuple and name_set.issubset(getattr(first, "_fields", ())):
                return rule(*get_components(first), *others)
            return rule(*first, *others)
        except Exception as error:
            raise_function_error(rule, (first, *others), error)

    return call_unpacked


def wrap_exceptions(rule: OutcomeFunction) -> OutcomeFunction:
    """Return a user's `rule` such that its exceptions become DiceErrors that show the arguments."""
    if not callable(rule):
        raise DiceError(f"This needs a function, not {truncate_repr(rule)}.")
    if isinstance(rule, PiecewiseFunction):
        return rule

    def call_rule(*arguments: Outcome) -> Any:
        try:
            return rule(*arguments)
        except Exception as error:
            raise_function_error(rule, arguments, error)

    call_rule.user_function = rule  # type: ignore[attr-defined]  # for `accumulate_results` to call directly
    return call_rule
