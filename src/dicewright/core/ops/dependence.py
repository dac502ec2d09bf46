"""Tracks the deals that a die was read from, so that dependent dice are never combined as independent ones.

A die has a tag for each such deal, which identifies the query that read it. Two dice with equal tags are uses of
one die, and therefore separate rolls like those of any die. Dice with different tags for one deal are refused.
"""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar

from ..errors import DiceError

type DealTags = Mapping[object, object]

NO_TAGS: DealTags = {}

# The tags of the dice that the running operation has rolled as results. Each roll has only one of them.
_result_tags: ContextVar[list[DealTags] | None] = ContextVar("result_tags", default=None)


def combine_tags(all_tags: Iterable[DealTags]) -> DealTags:
    """Return the tags of a function of dice with `all_tags`, or raise DiceError if those dice are dependent."""
    combined: dict[object, object] = {}
    for tags in all_tags:
        for deal, tag in tags.items():
            if combined.setdefault(deal, tag) is not tag:
                raise DiceError(
                    "These dice come from one deal, so they are not independent.",
                    "Ask one question of the hands together, as in `dw.apply(lambda a, b: sum(a) > sum(b), ours, "
                    "theirs)` or `hand.map(lambda cards: cards[0] - cards[-1])`. For separate shuffles, call `deal` "
                    "once for each.",
                )
    return combined or NO_TAGS


def record_result(tags: DealTags) -> None:
    """Note that the running operation rolls a die with `tags` as one of its possible results."""
    if tags and (result_tags := _result_tags.get()) is not None:
        result_tags.append(tags)


def call_with_tags[T](operation: Callable[[], T], argument_tags: DealTags) -> tuple[T, DealTags]:
    """Return the result of `operation`, whose arguments have `argument_tags`, and the tags of that result."""
    result_tags: list[DealTags] = []
    token = _result_tags.set(result_tags)
    try:
        result = operation()
    finally:
        _result_tags.reset(token)
    if not result_tags:
        return result, argument_tags
    merged: dict[object, object] = {}
    for tags in result_tags:
        for deal, tag in tags.items():  # a choice among several queries of a deal is a new query
            merged[deal] = tag if merged.get(deal, tag) is tag else object()
    return result, combine_tags([argument_tags, merged])
