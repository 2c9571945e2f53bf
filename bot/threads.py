"""Running work whose time grows with a source's length off the event loop, which every question shares."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Few, since they take turns with the loop at the interpreter's lock. Two, so that one long page holds up no other.
_THREADS = ThreadPoolExecutor(2, thread_name_prefix="text")


async def in_thread(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, partial(work, *arguments, **options))
