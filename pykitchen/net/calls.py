"""What calls to servers share: a timeout, trusted certificates, and an end on `stop`."""

import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TypeVar

from pykitchen.core import system, threads
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.net import trust_store

T = TypeVar("T")

_SECONDS_TO_TIDY = 10

HOW_TO_TRUST = "To trust it, set PYKITCHEN_CA_FILE to a PEM file with the server's certificate or its issuer's."


def timeout(usual: int = 120) -> float:
    """The seconds for which a server may stay silent."""
    text = system.setting("PYKITCHEN_NETWORK_TIMEOUT", str(usual))
    if not text.isdecimal() or not int(text):
        raise KettleError(f"PYKITCHEN_NETWORK_TIMEOUT is [{text}]; it must be a number of seconds, 1 or more")
    return int(text)


def trusting(certificates: str | None) -> ssl.SSLContext:
    """Verifies the name and the chain, against these PEM certificates or else the system's.

    As for Java, a trusted certificate need not be a root, nor have the extensions that Python 3.13 asks for.
    """
    context = ssl.create_default_context(cadata=certificates)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def java_trust() -> str | None:
    """The certificates of Java's trust store option. Java passes over a store that is not there."""
    store = system.install_folder() / system.setting("javax.net.ssl.trustStore")
    if not store.is_file():
        return None
    return trust_store.certificates(store.read_bytes(), system.setting("javax.net.ssl.trustStorePassword"), store)


def own_trust() -> str:
    """The certificates in `PYKITCHEN_CA_FILE`."""
    file = system.setting("PYKITCHEN_CA_FILE")
    try:
        return file and trust_store.certificates((system.working_folder() / file).read_bytes(), "", file)
    except (OSError, KettleError) as error:
        raise KettleError(f"PYKITCHEN_CA_FILE is [{file}], which is not a readable PEM file: {error}") from None


def new_tls_context() -> ssl.SSLContext:
    """For a library that changes the one it is given."""
    context = trusting(java_trust())
    if own := own_trust():
        context.load_verify_locations(cadata=own)
    return context


tls_context = system.remembered(new_tls_context)


def awaited(call: Callable[[], T], stop: Stop) -> T:
    """The result of a call that cannot be interrupted, such as connecting. On `stop` it is left to time out."""
    outcome: Future[T] = Future()
    ended = threading.Event()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)
        ended.set()

    with stop.calling(ended.set):
        stop.check()
        threads.start(work)
        ended.wait()
    stop.check()
    return outcome.result()


@contextmanager
def tidying() -> Iterator[Stop]:
    """For removing what a failure has left. That is tried for a short while, even after a stop, and may fail."""
    patience = Stop()
    timer = threads.later(_SECONDS_TO_TIDY, patience.set)
    try:
        with suppress(KettleError, Stopped):
            yield patience
    finally:
        timer.cancel()


def hang_up(connection: socket.socket | None) -> None:
    """Wake whichever thread waits on a socket."""
    if connection:
        with suppress(OSError):
            socket.socket.shutdown(connection, socket.SHUT_RDWR)  # beneath TLS, whose state is not for two threads


@contextmanager
def explained(server: str, stop: Stop, *errors: type[Exception]) -> Iterator[None]:
    """Turn the network's errors, and those of a protocol's library, into messages that name the server."""
    known: tuple[type[Exception], ...] = (OSError, EOFError, OverflowError, UnicodeError, *errors)
    try:
        yield
    except known as error:
        stop.check()
        raise KettleError(f"{server}: {reason(error)}") from None


def reason(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}). {HOW_TO_TRUST}"
    if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
        return "it does not speak SSL on this port. Check the port and the kind of secure connection."
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return "it did not answer in time. PYKITCHEN_NETWORK_TIMEOUT sets the seconds to wait."
    if isinstance(error, UnicodeError):
        return "a name is malformed, or not in the encoding that is set for it"
    if isinstance(error, EOFError):
        return "it closed the connection"
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}"
    words = (word.decode(errors="replace") if isinstance(word, bytes) else str(word) for word in error.args)
    return getattr(error, "strerror", None) or " ".join(words) or "it closed the connection"
