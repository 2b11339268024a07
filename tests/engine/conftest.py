import threading

import pytest


@pytest.fixture
def within_a_minute():
    """Calls a function, and fails instead of hanging with it."""

    def call(function, *arguments):
        results = []
        thread = threading.Thread(target=lambda: results.append(function(*arguments)), daemon=True)
        thread.start()
        thread.join(60)
        assert results, "it hangs, or has raised"
        return results[0]

    return call
