"""The server's engine, in a process of its own so that an endless loop in an op can be stopped."""

import json
import multiprocessing
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from demos.playground import playground
from demos.playground.workshop import Workshop

PATIENCE = 10  # seconds


class Engine:
    def __init__(self, file: Path | None) -> None:
        self.file, self._lock = file, threading.Lock()
        self._start(stuck=None)

    def answer(self, request: str) -> str:
        """Nothing, for a request that makes no sense."""
        with self._lock:
            saved = version_of(self.file)
            with suppress(EOFError, OSError):  # it has crashed
                self._pipe.send((request, saved))
                if self._pipe.poll(PATIENCE):
                    return self._pipe.recv()
            self.stop()
            self._start(stuck=saved)
            return json.dumps({"restarted": True})

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _start(self, stuck: str | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=[theirs, self.file, stuck], daemon=True)
        self._process.start()
        theirs.close()
        self._pipe.recv()  # so that its imports do not count against a request


def version_of(file: Path | None) -> str | None:
    """Something that changes whenever the file is saved."""
    try:
        return f"{file.stat().st_mtime_ns} {file.stat().st_size}" if file else None
    except OSError:  # some editors save by replacing it
        return "missing"


def _work(pipe: Connection, file: Path | None, stuck: str | None) -> None:
    """The version of the file that got the last process `stuck` is not run again."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    workshop, loaded = Workshop(file=file.name if file else ""), None
    whole = playground(workshop)
    sys.path += [str(file.parent)] if file else []  # it may import its neighbours
    pipe.send("ready")
    with suppress(EOFError):  # the server has gone
        while True:
            request, saved = pipe.recv()
            if file and saved != loaded:
                _load(workshop, file, saved == stuck)
                loaded = saved
            try:
                pipe.send(whole.answer_json(request))
            except Exception:
                pipe.send("")


def _load(workshop: Workshop, file: Path, is_stuck: bool) -> None:
    code = file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    if is_stuck:
        workshop.source = workshop.tried = code
        workshop.verdict = [f"{file.name} crashed, or ran for more than {PATIENCE} seconds."]
    else:
        workshop.load(file, code)
