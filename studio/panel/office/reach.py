"""How a page's route gets at the bench, and at the journal."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from studio.journal.errors import JournalError
from studio.journal.reader import JournalReader, read_journal
from studio.panel.context import READ_SECONDS, Context, Refusal
from studio.panel.office.bench import Bench, BenchErrand

T = TypeVar("T")

# One at a time, so that reading takes little from the table.
_reader = ThreadPoolExecutor(1, "office")


async def at_bench(context: Context, work: Callable[[Bench], T]) -> T:
    answer: Future[T] = Future()
    context.post(BenchErrand(work, answer))
    return await _in_time(answer)


async def in_journal(context: Context, work: Callable[[JournalReader], T]) -> T:
    """Off both loops, on a read-only connection."""
    data_dir = await at_bench(context, lambda bench: bench.data_dir)

    def read() -> T:
        with read_journal(data_dir) as journal:
            return work(journal)

    try:
        return await _in_time(_reader.submit(read))
    except JournalError:
        raise Refusal("journal-unreadable", 503) from None


async def _in_time(answer: Future[T]) -> T:
    try:
        return await asyncio.wait_for(asyncio.wrap_future(answer), READ_SECONDS)
    except TimeoutError:
        raise Refusal("busy: the table did not answer", 503) from None
