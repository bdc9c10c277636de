"""Worker processes, which map a function over items in order, and the holding back of Ctrl-C.

`multiprocessing` is not used: where it spawns, it runs the caller's main script again, which
would make every user of the library need a main guard.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any, TypeVar

from verletcli.errors import VerletError, VerletWarning, notice
from verletcli.support.terminal import silence_progress

# Windows has no SIGHUP.
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


Item = TypeVar("Item")
Result = TypeVar("Result")

# Workers are started only for more work than these seconds, or they would cost more than they save.
_WORTH_FORKING, _WORTH_SPAWNING = 0.04, 1.0
_MOST_AUTOMATIC = 8
# A forked worker returns frames through memory, at a third of a pipe's cost. Only what is
# touched of it is ever allocated.
_SHARED_BYTES = 40 << 20


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    count: int,
    jobs: int | None,
    *,
    most: int = _MOST_AUTOMATIC,
    heavy: bool = False,
) -> Generator[Result, None, None]:
    """Yields `function` of each of the `count` items, in order, from up to `jobs` workers.

    With `jobs` None, it times the first items, and starts up to `most` workers if that pays.
    `heavy` items are known to be worth a worker each.
    """
    remaining = iter(items)
    if jobs is None:
        jobs = min(cores(), most, _MOST_AUTOMATIC)
        worthwhile = _WORTH_FORKING if _may_fork() else _WORTH_SPAWNING
        done = 0
        for item in () if heavy else remaining:
            started = time.perf_counter()
            result = function(item)
            cost, done, count = time.perf_counter() - started, done + 1, count - 1
            yield result
            # The first call also fills caches, so it says little unless it is very slow.
            if cost * count > worthwhile and (done > 1 or cost > worthwhile):
                break
    if min(jobs, count) <= 1:
        yield from map(function, remaining)
        return
    workers: list[_Worker] = []
    # Each worker has one item at a time, so neither side can block the other by writing.
    busy: deque[_Worker] = deque()
    try:
        for item in remaining:
            if len(workers) < jobs:
                workers.append(_Worker(workers))
                workers[-1].send(function)
                workers[-1].send(item)
                busy.append(workers[-1])
            else:
                result = busy[0].receive()
                busy[0].send(item)
                busy.rotate(-1)
                yield result
        while busy:
            yield busy.popleft().receive()
    finally:
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.reap()


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back a request to stop until the block is over."""
    # Python runs signal handlers in the main thread alone.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda sent, frame: received.append(sent))
        for number in _STOP_SIGNALS
        if signal.getsignal(number) is not None
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


class _Worker:
    """A child process. It is sent a function, and then one item at a time to call it with."""

    def __init__(self, others: list["_Worker"]) -> None:
        self._tasks: IO[bytes]
        self._results: IO[bytes]
        self._shared = memoryview(b"")
        if _may_fork():
            self._fork(others)
        else:
            self._spawn()

    def send(self, value: object) -> None:
        try:
            pickle.dump(value, self._tasks, pickle.HIGHEST_PROTOCOL)
            self._tasks.flush()
        except OSError:
            raise _worker_died() from None

    def receive(self) -> Any:
        try:
            reply, places = pickle.load(self._results)
            arrays = [bytearray(self._shared[start:end]) for start, end in places]
            result, error, notices = pickle.loads(reply, buffers=arrays)
        except (EOFError, pickle.UnpicklingError):
            raise _worker_died() from None
        for warning in notices:
            if type(warning) is VerletWarning:
                notice(str(warning))
            else:
                warnings.warn(warning, stacklevel=2)
        if error:
            raise error
        return result

    def kill(self) -> None:
        with suppress(OSError):
            self._kill()

    def reap(self) -> None:
        with suppress(OSError):
            self._wait()
        for pipe in (self._tasks, self._results):
            with suppress(OSError):
                pipe.close()

    def _fork(self, others: list["_Worker"]) -> None:
        import mmap

        self._shared = memoryview(mmap.mmap(-1, _SHARED_BYTES))
        (task_out, task_in), (result_out, result_in) = os.pipe(), os.pipe()
        # What is still buffered would be printed again by a child. There may be no stdout at all.
        with suppress(AttributeError, OSError, ValueError):
            sys.stdout.flush()
        with warnings.catch_warnings():
            # Python warns of the threads of NumPy's BLAS, which handles a fork itself.
            warnings.simplefilter("ignore", DeprecationWarning)
            child = _fork_without_garbage()
        if not child:
            try:
                inherited = (p.fileno() for other in others for p in (other._tasks, other._results))
                for descriptor in (task_in, result_out, *inherited):
                    os.close(descriptor)
                # Waking a worker must not take the parent's core: all the rest wait on the parent.
                with suppress(OSError):
                    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                    os.nice(5)
                _serve(os.fdopen(task_out, "rb"), os.fdopen(result_in, "wb"), self._shared)
            finally:
                os._exit(0)
        os.close(task_out)
        os.close(result_in)
        self._tasks, self._results = os.fdopen(task_in, "wb"), os.fdopen(result_out, "rb")
        self._kill: Callable[[], object] = partial(os.kill, child, signal.SIGKILL)
        self._wait: Callable[[], object] = partial(os.waitpid, child, 0)

    def _spawn(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        start = (
            "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
            "sys.path[:] = sys.argv[1:]; from verletcli.support.workers import serve; serve()"
        )
        command = [sys.executable, "-c", start, *map(str, sys.path)]
        process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=None if sys.stderr else DEVNULL)
        assert process.stdin and process.stdout  # noqa: PT018
        self._tasks, self._results = process.stdin, process.stdout
        self._kill, self._wait = process.kill, process.wait


def _fork_without_garbage() -> int:
    """Forks a child that never collects the garbage it inherits.

    Freeing a video decoder waits for threads that only the parent has.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        child = os.fork()
        if not child:
            gc.freeze()
        return child
    finally:
        if collecting:
            gc.enable()


def serve() -> None:
    """The main function of a spawned worker. What a board prints goes to stderr."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(OSError):
        _serve(sys.stdin.buffer, results, memoryview(b""))
    os._exit(0)


def _serve(tasks: IO[bytes], results: IO[bytes], shared: memoryview) -> None:
    # Ctrl-C is the parent's to handle. If the parent dies instead, the pipe ends and so do we.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    silence_progress()
    with suppress(EOFError):
        function = pickle.load(tasks)
        while True:
            item, result, error = pickle.load(tasks), None, None
            with warnings.catch_warnings(record=True) as caught:
                try:
                    result = function(item)
                except Exception as raised:
                    error = raised
            reply = (result, error, [warning.message for warning in caught])
            pickle.dump(_packed(reply, shared), results, pickle.HIGHEST_PROTOCOL)
            results.flush()


def _packed(reply: object, shared: memoryview) -> tuple[bytes, list[tuple[int, int]]]:
    """Pickles a reply, leaving as many of its arrays in `shared` as fit, and says where."""
    places: list[tuple[int, int]] = []

    def stays_in_pickle(array: pickle.PickleBuffer) -> bool:
        start, data = places[-1][1] if places else 0, array.raw()
        if start + len(data) >= len(shared):
            return True
        shared[start : start + len(data)] = data
        places.append((start, start + len(data)))
        return False

    return pickle.dumps(reply, pickle.HIGHEST_PROTOCOL, buffer_callback=stays_in_pickle), places


def _may_fork() -> bool:
    spawn = os.environ.get("VERLETCLI_SPAWN") or threading.active_count() > 1
    return sys.platform == "linux" and not spawn


def _worker_died() -> VerletError:
    return VerletError("a worker process died, perhaps for want of memory; try --jobs 1")
