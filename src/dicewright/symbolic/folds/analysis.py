"""Properties of a stream that decide how it can be queried."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

from ..executor import SKIPPED
from ..merge_keys import create_merge_key
from .grouping import CountStream, GroupedStream, RemovalStream, RepeatedStream, TallyStream
from .streams import ChainedStream, DiceStream, MappedStream, ReorderedStream, SlicedStream, Stream


def can_sweep(stream: Stream) -> bool:
    """Return whether `stream` depends on a pool or hand, and emits only concrete items."""
    return bool(stream.channel_mask) and not stream.has_symbolic_items


def get_base_channels(stream: Stream) -> int:
    """Return the channels that the items of `stream` come from, without those that its functions read."""
    mask = 0
    for each in [stream.source] if type(stream) is MappedStream else stream.inputs:
        mask |= get_base_channels(each)
    return mask if stream.inputs else stream.channel_mask


def merge_face_tables(tables: Sequence[tuple[Any, ...]]) -> tuple[Any, ...] | None:
    """Return the item that the `tables` have for each face, or None if they disagree on one."""
    merged = []
    for items in zip(*tables):
        present = {create_merge_key(item): item for item in items if item is not SKIPPED}
        if len(present) > 1:
            return None
        merged.append(next(iter(present.values()), SKIPPED))
    return tuple(merged)


def get_face_table(stream: Stream) -> tuple[Any, ...] | None:
    """Return the item that `stream` emits for each die of each face, if it is that simple."""
    if type(stream) is DiceStream:
        return stream.items
    if type(stream) is ReorderedStream:
        return get_face_table(stream.source)
    tables = [get_face_table(each) for each in stream.inputs] if type(stream) is ChainedStream else [None]
    return None if None in tables else merge_face_tables(tables)  # type: ignore[arg-type]


def compute_trend(stream: Stream) -> int:
    """Return 1 if an ascending sweep emits the items of `stream` in sorted order, -1 if in reverse, else 0."""
    if isinstance(stream, (ReorderedStream, SlicedStream, GroupedStream, RemovalStream, RepeatedStream)):
        return compute_trend(stream.source)
    if isinstance(stream, MappedStream):
        return compute_trend(stream.source) if stream.function.is_monotonic else 0
    table = stream.keys if type(stream) is CountStream else get_face_table(stream)
    if table is None:
        return 0
    items = [
        next(group) for _, group in groupby((item for item in table if item is not SKIPPED), create_merge_key)
    ]
    try:
        if all(lower < upper for lower, upper in pairwise(items)):
            return 1
        return -1 if all(lower < upper for upper, lower in pairwise(items)) else 0
    except Exception:  # the general algorithm raises it again if two such items meet
        return 0


def is_dice_window(stream: Stream) -> bool:
    """Return whether `stream` is the dice of one channel, or a slice of them."""
    return type(stream.source if type(stream) is SlicedStream else stream) is DiceStream


def ignores_face_order(stream: Stream, is_order_free: bool) -> bool:
    """Return whether a sweep may visit the faces in any order. `is_order_free` is whether the consumer allows it."""
    if stream.has_symbolic_code or not stream.inputs:
        return is_order_free and type(stream) is DiceStream
    if type(stream) not in (ChainedStream, MappedStream, ReorderedStream):
        is_order_free = type(stream) is TallyStream
    return all(ignores_face_order(each, is_order_free) for each in stream.inputs)
