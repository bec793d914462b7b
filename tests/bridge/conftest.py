import pytest

import parity


@pytest.fixture(scope="session")
def live():
    """One R for the tests that hypothesis runs many times, and that leave nothing in it."""
    with parity.R(timeout=120) as session:
        yield session
