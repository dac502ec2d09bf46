"""Sums and counts that are added, subtracted or scaled in one expression are a single query.

`sum(roll) + 2 * roll.count(6) - roll.count(1)` then has one path per total instead of one per triple.
"""

import operator
from collections.abc import Callable
from typing import Any

from ...symbolic.folds.reducers import FoldQuery, SumReducer
from ...symbolic.folds.streams import ChainedStream, Stream
from . import operators
from .runtime import Runtime
from .values import DeferredSum, Pending


def defer_sum(runtime: Runtime, operation: Callable[..., Any], *values: Any) -> Any:
    """Return the result of `operation`, as a DeferredSum if it is the query for a sum."""
    result = operation(runtime, *values)
    query = result.query if type(result) is Pending and not result.finish else None
    # In a loop the counts stay separate, since they may be local to the current face.
    if (
        type(query) is FoldQuery
        and type(query.reducer) is SumReducer
        and not (runtime.is_in_fold or runtime.is_in_loop)
    ):
        return runtime.get_interned(DeferredSum, query.stream)
    return result


def finish_sum(runtime: Runtime, value: Any) -> Any:
    return runtime.sum_stream(value.stream) if type(value) is DeferredSum else value


def apply_linear(runtime: Runtime, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Apply `function`, which is addition, subtraction or multiplication, to operands that may be deferred."""
    types = {type(left), type(right)}
    if types == {DeferredSum, int} and function is operator.mul:
        deferred, factor = (left, right) if type(left) is DeferredSum else (right, left)
        return runtime.get_interned(DeferredSum, _scale_stream(runtime, deferred.stream, factor))
    if DeferredSum in types and types <= {DeferredSum, int} and function is not operator.mul:
        streams = tuple(
            [
                _scale_stream(runtime, each.stream, sign)
                if type(each) is DeferredSum
                else runtime.get_stream([sign * each])
                for each, sign in ((left, 1), (right, function(0, 1)))
            ]
        )
        masks = [stream.channel_mask for stream in streams if stream.channel_mask]
        # One sweep over two independent pools would multiply their states.
        is_joint = masks[0] & masks[-1] or runtime.has_one_deal or not runtime.strategy.uses_sweeps
        if is_joint and all(
            stream.possible_items is not None or not runtime.should_unroll(stream) for stream in streams
        ):
            return runtime.get_interned(DeferredSum, runtime.get_interned(ChainedStream, streams))
    left, right = [runtime.resolve_pending(finish_sum(runtime, operand)) for operand in (left, right)]
    return operators.apply_binary(runtime, function, left, right)


def _scale_stream(runtime: Runtime, stream: Stream, factor: int) -> Stream:
    return stream if factor == 1 else runtime.map_native(stream, operator.mul, factor)
