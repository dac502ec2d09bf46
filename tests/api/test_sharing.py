"""Dice can be shared between threads, and leave nothing behind."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import dicewright as dw


def create_queries():
    d6, exploding_d6 = dw.d(6), dw.d(6).explode()
    pool, hand, unbounded_sum = (
        d6.pool(6) + dw.d(8).pool(2),
        dw.Deck(range(8), 2).deal(5),
        exploding_d6 + exploding_d6,
    )
    chain = dw.repeat(lambda remaining, hit: max(remaining - hit, 0), 12, roll=d6 - 1, until=0)
    return [
        lambda: unbounded_sum[500],  # these need more bits, and not the same number
        lambda: unbounded_sum[1500],
        lambda: pool.highest(3).items(),
        lambda: pool.sets().items(),
        lambda: pool.versus(hand).items(),
        lambda: (chain.mean_steps, chain.steps.median),
        lambda: str(unbounded_sum),
    ]


def test_threads_get_the_answers_that_one_would():
    expected = [query() for query in create_queries()]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as threads:
            assert list(threads.map(lambda query: query(), create_queries() * 4)) == expected * 4
    finally:
        sys.setswitchinterval(interval)


def test_memory_does_not_grow_with_the_questions_asked():
    def count_blocks_after(numbers):
        for n in numbers:
            die = dw.Die([1, 2, n])
            die.pool(1000 + n).highest(2), die.pool(3).sets(), die.explode(depth=2)
            2 @ dw.symbols(f"a b{n}").die("a", f"b{n}")
            dw.repeat(lambda remaining: remaining - 1, n % 5, until=0)
        gc.collect()
        return sys.getallocatedblocks()

    initial_count = count_blocks_after(range(10, 110))
    assert count_blocks_after(range(110, 610)) - initial_count < 500
