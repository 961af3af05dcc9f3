"""All of the editor's threading. Work gets immutable values and never touches a Qt object.

Nor may a job hold the last reference to an object with a method connected to a signal or a timer:
PySide would undo that connection on the worker's thread, and crash.
"""

import gc
import pickle
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import astuple
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from bneditor.runtime.system import keep_returning_memory
from bnengine.cancel import Cancel
from bnengine.errors import BnError, CancelledError
from bnengine.notation import current_notation, set_notation

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
BULK = 20_000  # new objects
MANY_NODES = 400  # work on each of so many would hold up the window
REPORT_EVERY = 0.05  # seconds
SLICE = 0.005


class Job:
    """What work sees of itself, on the worker thread."""

    def __init__(self, runner: "JobRunner", label: str, interim: Callable[[Any], object] | None) -> None:
        self.label = label
        self.cancel = Cancel()
        self.fraction: float | None = None
        self._runner = runner
        self._interim = interim
        self._reported = 0.0

    def progress(self, fraction: float) -> None:
        """Say how much is done, from 0 to 1. Raises `CancelledError` once the job is unwanted."""
        self.fraction = fraction
        self.cancel.check()

    def resume(self) -> bool:
        """Go on after something other than the runner set `cancel`. False if the job is unwanted."""
        with self._runner._lock:
            wanted = self is self._runner.job
            if wanted:
                self.cancel = Cancel()
        return wanted

    def report(self, value: object) -> None:
        """Hand an early result to `interim`. Those that follow too closely are skipped."""
        if (interim := self._interim) and time.monotonic() - self._reported > REPORT_EVERY:
            self._reported = time.monotonic()
            self._runner.post(self, lambda: interim(value), last=False)


class JobRunner(QObject):
    """One job at a time, on a thread of its own, so that no runner holds up another.

    The newest job replaces a waiting one and cancels a running one, whose outcome is dropped.
    Callbacks run on the GUI thread.
    """

    busy_changed = Signal()
    refused = Signal(object)  # a BnError from a job with no `failed` of its own
    _posted = Signal()

    def __init__(self, parent: QObject, around: Callable[[Job], AbstractContextManager[None]]) -> None:
        """Each job's work runs within `around`."""
        super().__init__(parent)
        self._around = around
        self.stoppable = True  # whether the status bar offers Cancel
        self.writes = False  # whether its jobs make files, which closing the window would abandon
        self.job: Job | None = None
        self._waiting: Callable[[], None] | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._mail: deque[tuple[Job, Callable[[], object], bool]] = deque()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        *,
        failed: Callable[[BnError], object] | None = None,
        interim: Callable[[Any], object] | None = None,
        label: str = "",
    ) -> None:
        """A job with a `label` shows in the status bar, with its progress and Cancel."""
        job = Job(self, label, interim)

        def run() -> None:
            try:
                with self._around(job):
                    value = work(job)
            except CancelledError:
                self.post(job, lambda: None)
            except BnError as error:
                self.post(job, lambda error=error: (failed or self.refused.emit)(error))  # type: ignore[misc]
            except Exception as error:
                self.post(job, lambda error=error: sys.excepthook(type(error), error, error.__traceback__))  # type: ignore[misc]
            else:
                self.post(job, lambda: done(value))

        with self._lock:
            if self.job:
                self.job.cancel.set()
            self.job = job
            self._waiting = run
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="runner", daemon=True)
                self._thread.start()
        self.busy_changed.emit()

    def cancel(self) -> None:
        with self._lock:
            job = self.job
            self.job = None
            self._waiting = None
        if job:
            job.cancel.set()
            self.busy_changed.emit()

    def wait(self, seconds: float) -> None:
        """Give the job a moment, and deliver its outcome now if that was enough."""
        if thread := self._thread:
            thread.join(seconds)
        self._deliver()

    def finish(self) -> None:
        """Return once the outcome is delivered. The window paints meanwhile, and input waits its turn."""
        while self.job:
            loop = QEventLoop()
            self.busy_changed.connect(loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            self.busy_changed.disconnect(loop.quit)
            self.wait(0.001)  # no loop runs once the application is quitting

    def post(self, job: Job, callback: Callable[[], object], last: bool = True) -> None:
        with self._lock:  # once cancelled, the runner may be deleted at any moment
            if job is self.job:
                self._mail.append((job, callback, last))
                self._posted.emit()

    def _serve(self) -> None:
        while True:
            with self._lock:
                run = self._waiting
                self._waiting = None
                if run is None:
                    self._thread = None
                    return
            run()

    def _deliver(self) -> None:
        while self._mail:
            job, callback, last = self._mail.popleft()
            if job is self.job:
                if last:
                    self.job = None
                    self.busy_changed.emit()
                callback()


def while_painting(work: Callable[[], T]) -> T:
    """For work that the next key or click must wait for. It runs on a thread while the window paints and
    jobs deliver, so the document may have changed by the time that this returns."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(work)
        loop = QEventLoop()
        looking = QTimer(interval=3)
        looking.timeout.connect(lambda: loop.quit() if pending.done() else None)
        looking.start()
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        looking.stop()
        return pending.result()


def sized_work(nodes: int, work: Callable[[], T]) -> T:
    """At once for a few nodes, and `while_painting` for many."""
    return while_painting(work) if nodes >= MANY_NODES else work()


def free_slowly(things: list[object]) -> None:
    """Empties the list over many turns of the event loop. Freeing thousands of cards or pages at once would
    hold it up."""
    end = time.perf_counter() + SLICE
    while things and time.perf_counter() < end:
        del things[-20:]
    if things:
        QTimer.singleShot(1, lambda: free_slowly(things))


def _answer(line: "Connection", notation: tuple[Any, ...]) -> None:
    """In the child process."""
    set_notation(*notation)
    function, arguments = pickle.loads(line.recv_bytes())
    try:
        line.send((function(*arguments), None))
    except Exception as error:
        error.add_note(traceback.format_exc())
        line.send((None, error))


def in_process(cancel: Cancel, function: Callable[..., T], *arguments: object) -> T:
    """For work that would hold the GIL for long. Call it from a job; everything must pickle."""
    import multiprocessing

    context = multiprocessing.get_context("spawn")
    line, other_end = context.Pipe()
    child = context.Process(target=_answer, args=(other_end, astuple(current_notation())), daemon=True)
    with other_end:
        child.start()
    try:
        parts: list[bytes] = []
        # Pickling holds the GIL, except while it calls a `write` that is written in Python.
        pickle.dump((function, arguments), SimpleNamespace(write=lambda part: parts.append(bytes(part))))
        line.send_bytes(b"".join(parts))
        while not line.poll(0.02):
            cancel.check()
        value, error = line.recv()
    except (EOFError, OSError):
        raise BnError("The process that did this work was ended, perhaps for want of memory.") from None
    finally:
        line.close()
        child.kill()
        child.join()
    if error:
        raise error
    return cast(T, value)


def favour_gui_thread(app: QGuiApplication) -> None:
    """Make workers give up the GIL quickly, and keep the cycle collector off them: it would destroy
    Qt objects on the wrong thread."""
    # Painting lets go of the GIL hundreds of times, and waits this long each time that a worker has it.
    # Windows waits in whole milliseconds: with less, a thread that wants the GIL would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.00005)
    gc.disable()

    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > BULK:  # a file was read or a library imported: searching all that would hold up the window
            gc.freeze()
        elif young > 700:
            gc.collect(2 if old > 3 else 1 if middle > 10 else 0)

    def collect_all(state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:  # nobody is waiting now
            gc.unfreeze()
            gc.collect()

    threading.Thread(target=keep_returning_memory, name="memory", daemon=True).start()
    timer = QTimer(app, interval=250)
    timer.timeout.connect(collect)
    timer.start()
    app.applicationStateChanged.connect(collect_all)
