import base64
import time
from contextlib import ExitStack

import numpy as np
import pytest

from glide.inspector import Inspection, Server
from glide.inspector.routes import create_application


class Asker:
    """Asks an inspection what the page would, with no socket in between."""

    def __init__(self, inspection):
        self.inspection, self.client = inspection, create_application(inspection).test_client()

    def __call__(self, question, **query):
        return self.client.get(f"/api/{question}", query_string=query).json

    def timeline(self):
        while not (answer := self("timeline"))["isDone"]:
            time.sleep(0.01)
        return answer

    def pixels(self, side="a", **query):
        plane = self("scene", **query)[side]
        return self.array(plane["pixels"], "<u2").reshape(plane["height"], plane["width"])

    @staticmethod
    def array(text, dtype):
        return np.frombuffer(base64.b64decode(text), dtype)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def inspect(stack):
    return lambda *sides, **options: Asker(stack.enter_context(Inspection(*sides, **options)))


@pytest.fixture
def serve(stack, inspect):
    return lambda *sides, **options: stack.enter_context(Server(inspect(*sides, **options).inspection))
