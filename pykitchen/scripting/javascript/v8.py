"""One V8 isolate, whose scripts can call Python and wait for the answer.

mini-racer's Python classes offer only asynchronous calls from a script, so this uses the C functions beneath them.
Scripts run on the isolate's own thread, and so does `serve`. Texts pass through a buffer that both sides see.
What needs no answer, a script notes in a second buffer. That is heard before its next call, or soon in any case.
"""

import contextvars
import ctypes
import functools
import json
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any

from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop

MAX_HEAP = 1280 << 20
"""Somewhat past this, V8 would end the whole process."""

_SMALL_HEAP = ("--max-semi-space-size=4", "--heap-growing-percent=30")
"""Nearly all that a script makes is garbage by its next row."""
_MAILBOX_LETTERS = 1 << 17
_NOTED_LETTERS = 1 << 16
_SECONDS_TO_HEAR = 0.1

# Why the library calls back
_RESULT = 0
_CALL = 1

# The library's types of value
_STRING = 5
_FIRST_FAILURE = 200
_OUT_OF_MEMORY = 202

_making = threading.Lock()
"""The first isolate sets up V8's pool for array buffers, with no lock. One that does so too ends the process."""


@functools.cache
def _library() -> Any:
    try:
        from py_mini_racer import DEFAULT_V8_FLAGS, init_mini_racer

        return init_mini_racer(flags=[*DEFAULT_V8_FLAGS, *_SMALL_HEAP], ignore_duplicate_init=True)
    except (ImportError, OSError) as error:
        raise KettleError(f"JavaScript needs mini-racer, which on Linux needs glibc 2.27 or musl: {error}") from None


class Isolate:
    def __init__(self, serve: Callable[[str], str], stop: Stop) -> None:
        self._v8 = _library()
        self.work_for(serve, stop)
        self._hearing = threading.Lock()
        self._heard = 0
        """How many of the noted letters."""
        self.is_running = False
        """Also if its code was stopped or broke."""
        self._events: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._taken = threading.Semaphore(0)
        self._closed = False
        self._task = 0
        self._request = b""
        self._reply = memoryview(b"")
        self._kept_state: tuple[int, int] | None = None
        self._callback = self._v8.mr_init_context.argtypes[0](self._called)
        with _making:
            self._context = self._v8.mr_init_context(self._callback)
        self._v8.mr_set_hard_memory_limit(self._context, MAX_HEAP)

        buffers = (
            f"mailbox: new ArrayBuffer({8 + 2 * _MAILBOX_LETTERS}), notes: new ArrayBuffer({8 + 2 * _NOTED_LETTERS})"
        )
        self._evaluate(f"var $v8 = {{ {buffers} }}; $v8")
        self._shared = self._events.get()
        self._set("notify", self._v8.mr_make_js_callback(self._context, _CALL))
        self._header, self._letters = self._buffer("mailbox")
        self._noted, self._notes = self._buffer("notes")

    def work_for(self, serve: Callable[[str], str], stop: Stop, hear: Callable[[str], object] = str) -> None:
        self._serve = serve
        self._hear = hear
        self._stop = stop
        self._in_context = contextvars.copy_context().run

    def heap_size(self) -> int:
        _, statistics = self._taken_from(self._v8.mr_heap_stats(self._context))
        return int(json.loads(statistics)["total_physical_size"])

    def collect_garbage(self) -> None:
        """V8 does so too seldom if a script holds things outside its heap."""
        self._v8.mr_low_memory_notification(self._context)

    def start(self, code: str, given: bytes = b"") -> None:
        """Let the code run. It finds the text `given` in `$v8.input`."""
        self._set("input", self._string(given))
        self.is_running = True
        self._evaluate(code)

    def handed_over(self) -> Generator[bytes, None, bytes]:
        """Yields what the running code hands over, and returns its value."""
        with self._stop.calling(lambda: self._events.put(None)):
            while isinstance(event := self._next_event(), bytes | None):
                self._stop.check()
                if event is not None:  # or it was the stop of an earlier user
                    yield event
                    self._taken.release()
        self._stop.check()
        kind, content = self._taken_from(event)
        if kind == _OUT_OF_MEMORY:
            raise KettleError(f"The script holds more than {MAX_HEAP >> 20} MB. Does it collect values without end?")
        if kind >= _FIRST_FAILURE:
            raise KettleError(f"The script broke the JavaScript engine: {content.decode().splitlines()[0]}")
        self.is_running = False
        return content

    def outputs(self) -> Iterator[bytes]:
        """What the running code hands over, then its value."""
        yield (yield from self.handed_over())

    def value(self, code: str) -> bytes:
        self.start(code)
        return list(self.outputs())[-1]

    def hand_over(self, text: str) -> None:
        """For `serve`: let `handed_over` yield the text, and wait until it has been taken."""
        self._events.put(text.encode())
        self._taken.acquire()
        if self._closed:
            self._taken.release()
            raise Stopped

    def close(self) -> None:
        self._closed = True
        self._v8.mr_cancel_task(self._context, self._task)
        self._taken.release()
        self._v8.mr_free_context(self._context)

    def _buffer(self, name: str) -> tuple[memoryview, memoryview]:
        """Its two numbers, and the letters behind them."""
        buffer = self._v8.mr_get_object_item(self._context, self._shared, self._string(name.encode())).contents
        view = memoryview((ctypes.c_char * buffer.len).from_address(buffer.value.value_ptr)).cast("B")
        return view[:8].cast("i"), view[8:]

    def _next_event(self) -> Any:
        while True:
            try:
                with suppress(queue.Empty):
                    return self._events.get(timeout=_SECONDS_TO_HEAR)
            finally:
                self._hear_notes()

    def _hear_notes(self, script_waits: bool = False) -> None:
        """Only while the script waits can the buffer be emptied."""
        if not self._noted[0]:
            return
        with self._hearing:
            noted = self._noted[0]
            if noted > self._heard:
                self._hear(str(self._notes[2 * self._heard : 2 * noted], "utf-16-le"))
            self._heard = noted
            if script_waits:
                self._noted[0] = 0
                self._heard = 0

    def _taken_from(self, handle: Any) -> tuple[int, bytes]:
        value = handle.contents
        kind = value.type
        content = ctypes.string_at(value.value.value_ptr, value.len) if value.len else b""
        self._v8.mr_free_value(self._context, handle)
        return kind, content

    def _string(self, content: bytes) -> Any:
        return self._v8.mr_alloc_string_val(self._context, content, len(content), _STRING)

    def _set(self, name: str, value: Any) -> None:
        key = self._string(name.encode())
        for handle in (self._v8.mr_set_object_item(self._context, self._shared, key, value), key, value):
            self._v8.mr_free_value(self._context, handle)

    def _evaluate(self, code: str) -> None:
        source = self._string(code.encode())
        self._task = self._v8.mr_eval(self._context, source, _RESULT)
        self._v8.mr_free_value(self._context, source)

    def _keep_thread_state(self) -> None:
        """Python would make one for each call from V8's thread, which costs more than most services."""
        if self._kept_state is None:
            self._kept_state = threading.get_ident(), ctypes.pythonapi.PyGILState_Ensure()

    def _drop_thread_state(self) -> None:
        if self._kept_state and self._kept_state[0] == threading.get_ident():
            ctypes.pythonapi.PyGILState_Release(self._kept_state[1])
            self._kept_state = None

    def _called(self, reason: int, handle: Any) -> None:
        """The header holds the length of a piece of text, and whether another piece follows."""
        if reason == _RESULT:
            self._drop_thread_state()
            self._events.put(handle)
            return
        self._keep_thread_state()
        self._v8.mr_free_value(self._context, handle)
        header = self._header
        letters = self._letters
        if not self._reply:
            self._request += letters[: 2 * header[0]]
            if header[1]:
                return
            self._in_context(self._hear_notes, script_waits=True)
            reply = self._in_context(self._serve, self._request.decode("utf-16-le"))
            self._reply = memoryview(reply.encode("utf-16-le"))
            self._request = b""
        piece = self._reply[: len(letters)]
        self._reply = self._reply[len(letters) :]
        letters[: len(piece)] = piece
        header[0] = len(piece) // 2
        header[1] = bool(self._reply)
