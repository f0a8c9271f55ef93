import pytest

from autodiff import op


@pytest.fixture
def made():
    """An op from its forward, and a rule (or None) for each input."""

    def make(forward, *rules):
        new = op(forward)
        for name, rule in zip(new.signature.inputs, rules):
            if rule:
                new.wrt(name)(rule)
        return new

    return make
