"""No call, with any arguments and in any order, may crash or hang on any card. docs/testing.md runs this at length."""

import contextlib
import os
import zlib

import numpy as np
import pytest
from driver import interrupted
from driver.arguments import Arguments
from driver.program import EVERY_EVENT, Program, record
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from glide.api import stream
from glide.api.constants import VertexParameter
from glide.api.table import calls, calls_by_opcode
from glide.driver import BadRecord, Event, Scrubber
from hw.cards import CARDS

PROGRAMS = int(os.environ.get("SOFTGLIDE_PROGRAMS", "3"))

seeds = st.integers(0, 2**32)


def machine_for(api, card):
    every_call = list(calls_by_opcode(api).values())

    class AnyProgram(RuleBasedStateMachine):
        @initialize(strict=st.booleans(), opened=st.sampled_from([True, True, True, False]))
        def load(self, strict, opened):
            self.program = Program(api, card=card, strict=strict, opened=False)
            self.scrubber = Scrubber(api, CARDS[card])
            if opened:
                self.reopen()
            self.program.chip.start_tap()
            if opened and api == 2:
                self.run(record(2, "guTexAllocateMemory", 0, 3, 8, 8, 1, 1, 8, 5, 3, 0, 0, 1, 1, 0.0, 0))
            elif opened:
                for position, parameter in enumerate(VertexParameter):
                    self.run(record(3, "grVertexLayout", parameter, 4 * position, 1))

        def teardown(self):
            self.program = self.scrubber = None  # Hypothesis keeps machines, and each has a whole card.

        def run(self, data):
            # An array has no spare bytes after it, so a sanitizer sees a read of even one too many.
            exact = np.frombuffer(data, np.uint8).copy().data
            with contextlib.suppress(stream.StreamError):
                self.scrubber.scrub(exact)
            return self.program.driver.run(exact, stop_at=EVERY_EVENT)

        def make_call(self, call, args):
            self.program.chip.drain_tap()
            data = stream.encode(call, args)
            try:
                stop = self.run(data)
            except BadRecord:
                assert len(self.program.chip.drain_tap()) == 0
                return
            assert stop.end == len(data)
            assert (Event.REPLY in stop.events) == call.replies
            if Event.IGNORED in stop.events:
                assert stop.message.startswith(f"{call.name}: ")
                # Glide 3 applies its state even for a lock that it then refuses.
                assert len(self.program.chip.drain_tap()) == 0 or (api == 3 and call.name.startswith("grLfb"))

        @rule(seed=seeds)
        def make_calls(self, seed):
            random = Arguments(seed)
            for call in random.choices(every_call, k=20):
                self.make_call(call, random.for_call(api, call))

        @rule()
        def reopen(self):
            if not self.program.driver.is_open:
                self.run(interrupted.opening(api))
                assert self.program.driver.is_open

        @rule(seed=seeds)
        def damage_records(self, seed):
            random = Arguments(seed)
            for call in random.choices(every_call, k=5):
                words = np.frombuffer(stream.encode(call, random.for_call(api, call)), "<u4").copy()
                words[random.randrange(min(len(words), 20))] = random.integer() & 0xFFFFFFFF
                with contextlib.suppress(BadRecord):
                    assert self.run(words.tobytes()).end <= words.nbytes

        @rule(seed=seeds)
        def restore_a_damaged_snapshot(self, seed):
            if seed % 16 != 1:
                return  # It takes as long as a thousand calls.
            (saved,) = stream.records(self.program.driver.snapshot())
            chip, driver = stream.decode(api, saved.opcode, saved.payload)[1]
            words = np.frombuffer(zlib.decompress(driver), "<u4").copy()
            random = np.random.default_rng(seed)
            after_header = 3 + words[2] // 4
            words[after_header + random.integers(0, 500, 60)] = random.integers(0, 2 ** random.choice([1, 4, 32], 60))
            stop = self.run(stream.encode(calls(api)["snapshot"], [chip, zlib.compress(words)]))
            assert stop.events == Event.RESTORE

    return AnyProgram


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize("card", CARDS)
def test_any_program_runs_to_its_end(api, card):
    chosen = settings(
        max_examples=PROGRAMS,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # Seeds do not shrink.
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine_for(api, card), settings=chosen)
