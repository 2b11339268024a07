"""Which steps get the rows that tell why a run has failed. Their files are kept, since failure hops mail them."""

from collections.abc import Iterable

from pykitchen.engine.hops import ERROR_LANE, Port, Queue


def is_evidence(port: Port) -> bool:
    """Whether its rows are rejected ones, or those that have led to an Abort.

    After an Abort without an error all files are kept: an older one would pass for the result of a good run.
    """
    if port.traffic.aborted_quietly:
        return True
    with port.traffic.lock:
        return _gets_rejects(port) or any(_is_before(port, abort) for abort in port.traffic.aborts)


def _gets_rejects(port: Port) -> bool:
    """Not where rejected rows have rejoined the others."""
    for source in _upstream(port):
        rejects = [queue for queue in source.outputs if queue.lane == ERROR_LANE]
        others = [queue for queue in source.outputs if queue.lane != ERROR_LANE]
        if port in _reached(rejects) - _reached(others):
            return True
    return False


def _is_before(port: Port, abort: Port) -> bool:
    """On the way to the Abort, or on a branch that gets the same rows. Not on one that a filter sends the others to."""
    way = _upstream(abort)
    if port in way:
        return True
    if port in abort.downstream():
        return False
    for source in way:
        branches = [queue for queue in source.outputs if queue.consumer not in way and queue.consumer is not abort]
        lanes = {queue.lane for queue in source.outputs if queue not in branches}
        if port in _reached(queue for queue in branches if queue.lane in lanes):
            return True
    return False


def _upstream(port: Port) -> set[Port]:
    found: set[Port] = set()
    pending = [port]
    while pending:
        more = {queue.producer for queue in pending.pop().inputs} - found
        found |= more
        pending += more
    return found


def _reached(queues: Iterable[Queue]) -> set[Port]:
    return {port for queue in queues for port in (queue.consumer, *queue.consumer.downstream())}
