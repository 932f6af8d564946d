"""The one way into a trace for tools: a position that moves in both directions, and returns typed records."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np

from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.inspect.bookmarks import Bookmarks
from glide.inspect.draws import Draw, draw_of_access, draw_of_call
from glide.inspect.history import PixelHistory
from glide.inspect.moment import Moment, OverdrawCounter
from glide.inspect.reach import Reach
from glide.inspect.recorder import HistoryRecorder
from glide.inspect.state import StateReader, StateValue
from glide.inspect.stepper import BusStepper, Watcher, registers_of
from glide.inspect.target import PlayedFrame, Target
from glide.inspect.textures import TextureCollector
from glide.inspect.touches import Touch
from glide.traces import Bookmark, PlayedCall, Player, Reached, ReplayedFrame, Trace, Traffic, open_player
from glide.traces.player import Download, PastTheEndError
from glide.traces.register_player import draw_ends
from glide.traces.tracebacks import release_locals
from hw import Chip, Snapshot
from hw import registers as reg
from hw.cards import CardSpec, MipRule

MAX_MISMATCH_MESSAGES = 20
_MAX_SEARCHED_FRAMES = 200
_MAX_KEPT_TRAFFIC_BYTES = 64 << 20


@dataclass
class Mismatches:
    """The logged results that have differed so far. `messages` describes the first few."""

    count: int = 0
    messages: list[str] = field(default_factory=list)

    def add(self, message: str) -> None:
        self.count += 1
        if self.count <= MAX_MISMATCH_MESSAGES:
            self.messages.append(message)


def refuse_pipe(path: StrPath) -> None:
    if Path(path).is_fifo():
        raise UsageError(f"{path}: this trace has to be read twice, which a pipe does not allow. Save it to a file.")


def frames_back_from(frame: int, first: int = 0) -> Iterator[int]:
    """Where a search into the past should start, try by try: at `frame`, then ever further back, and at `first`."""
    distance = 0
    while frame - distance > first:
        yield frame - distance
        distance = 8 * distance + 2
    yield first


class TraceCursor:
    """A position between two calls of a trace of any format, with the card as it is there.

    In a register trace, records take the place of calls. To go back, the cursor plays again from a bookmark. A caller
    that only goes forwards can turn `bookmarks` off, which saves their time. A seek also uses the `key_frames` of a
    .gtrace, unless that is turned off or a card or a mip rule is given.

    A move past the fault of a bad trace raises TraceError. The cursor then stands at the fault, and can go back.
    A logged result that differs raises nothing. It is added to `mismatches`, once however often it is played.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        threads: int | None = None,
        bookmarks: bool = True,
        key_frames: bool = True,
    ) -> None:
        self.path, self.mismatches = path, Mismatches()
        self._threads = threads
        self._makes_bookmarks = bookmarks and not Path(path).is_fifo()
        self._uses_key_frames = key_frames and card is None and mip_rule is None
        self._bookmarks = Bookmarks()
        self._stepper: BusStepper | None = None
        self._spare_stepper: BusStepper | None = None  # One that has fallen behind is quicker to reuse than to make.
        self._moves = 0  # It counts the times that the player has left the stepper behind.
        self._is_inside_call = False
        self._is_closed = False
        self._played_frame: PlayedFrame | None = None  # The frame of the latest pixel history.
        self._player: Player = open_player(
            path, card=card, mip_rule=mip_rule, threads=threads, on_mismatch=self.mismatches.add
        )
        self._player.keeps_opening = self._makes_bookmarks

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        release_locals(error)

    def close(self) -> None:
        self._is_closed, self._played_frame = True, None
        self._drop_stepper()
        if self._spare_stepper:
            self._spare_stepper.close()
        self._bookmarks.clear()
        self._player.close()

    # Where the cursor is, and what is there.

    @property
    def trace(self) -> Trace:
        return self._player.trace

    @property
    def card(self) -> CardSpec:
        return self._player.card

    @property
    def api(self) -> int | None:
        """The version of Glide, or None for a register trace."""
        return self._player.api and int(self._player.api)

    @property
    def starts_from_state(self) -> bool:
        """Whether a state file beside a register trace gave the chip its first state."""
        return self._player.starts_from_state

    @property
    def frame(self) -> int:
        """The number of the frame being drawn."""
        return self._player.frame_number

    @property
    def index(self) -> int:
        """The number of the next call."""
        return self._player.index

    @property
    def frame_count(self) -> int | None:
        """The number of swaps in the trace, if it has an index that says."""
        return self._player.frame_count

    @property
    def key_frame(self) -> int | None:
        """The frame of the key frame that the present state rests on. It is None if all was drawn from the start."""
        return self._player.key_frame

    @property
    def chip(self) -> Chip:
        """The chip at this position. It is for reading, and only until the cursor moves."""
        return self._stepper.chip if self._stepper and self._is_inside_call else self._player.chip

    @property
    def has_aux(self) -> bool:
        return self._player.has_aux

    @property
    def has_unfinished_frame(self) -> bool:
        """Whether anything has been drawn since the last swap."""
        return self._player.has_unfinished_frame

    @property
    def frame_seconds(self) -> float:
        """How long the program asked for the latest frame to be shown."""
        return self._player.frame_seconds

    def picture(self) -> ReplayedFrame:
        """The frame that a swap has just finished, or anywhere else the picture so far."""
        if self.frame and self._player.is_at_frame_start and not self._is_inside_call:
            return self._player.frame()
        return self._player.unfinished_frame(self.chip)

    def state(self) -> list[StateValue]:
        """The drawing state in Glide's terms. Glide 3 defers some of it, so ask just after a draw for that draw's."""
        reader = StateReader(self.api, self._player.last_calls())
        geometry = reader.driver_values(self._player.cull_mode, self._player.vertex_layout) if self.api else ()
        return [*geometry, *reader.chip_values(registers_of(self.chip))]

    # Seeking.

    def seek_frame(self, frame: int) -> None:
        """Go to the start of a frame. Raises PastTheEndError if the trace does not finish the frame before it."""
        if frame < 0:
            raise UsageError(f"frames count from 0, so there is no frame {frame}")
        self._leave_wrong_key_frames()
        is_past = frame < self.frame or (frame == self.frame and not self._player.is_at_frame_start)
        self._jump(self._bookmarks.before_frame(frame), is_past, frame=frame)
        while self.frame < frame:
            if self.advance() is Reached.END:
                raise self.no_such_frame(frame)
        if self._makes_bookmarks:
            self.bookmark()

    def seek(self, index: int) -> None:
        """Go to just before the call of that index. Raises PastTheEndError if the call before it is missing."""
        if index < 0:
            raise UsageError(f"calls count from 0, so there is no call {index}")
        self._leave_wrong_key_frames()
        is_past = index < self.index or (index == self.index and self._player.fault is not None)
        if is_past and index >= self._player.frame_start:
            self.seek_frame(self.frame)  # This leaves a bookmark for the next step back.
        else:
            self._jump(self._bookmarks.before_index(index), is_past, index=index)
        while self.index < index:
            if self.advance(index) is Reached.END:
                raise self._no_such_call(index)

    def bookmark(self) -> Bookmark | None:
        """Mark the start of the frame at which the cursor stands, so that coming back is quick. Frame 0 needs none."""
        return self._bookmarks.add(self._player) if self.frame else None

    def confirm_key_frame(self) -> None:
        """If the state rests on a key frame, play on to the next one. Raises KeyFrameError if they disagree."""
        self._drop_stepper()
        self._player.confirm_key_frame()

    def add_bookmark(self, bookmark: Bookmark) -> None:
        """Take a bookmark that another cursor made on the same trace and card, perhaps in another process."""
        self._bookmarks.keep(bookmark)

    def require_frames(self, frames: range) -> None:
        """The cursor has played those frames as far as it could. Raises PastTheEndError if one of them is missing."""
        self._player.require_frames(frames)

    def no_such_frame(self, frame: int) -> PastTheEndError:
        """The error for a frame that was wanted whole, once the cursor has reached the end."""
        return self._player.no_such_frame(frame)

    # Stepping.

    def advance(self, until: int | None = None) -> Reached:
        """Play through the next swap at full speed, but stop before index `until` or at the end."""
        self._drop_stepper()
        return self._arrive(self._player.advance(until))

    def advance_to_call(self, names: frozenset[str], until: int | None = None) -> Reached:
        """Play as `advance` does, but also stop just before a call that has one of these names."""
        while (index := self._player.upcoming_call(names)) is not None:
            if index == self.index or (until is not None and self.index >= until):
                return Reached.INDEX
            if (reached := self.advance(index if until is None else min(index, until))) is not Reached.INDEX:
                return reached
        return self.advance(until)

    def step_frame(self) -> ReplayedFrame | None:
        """Finish the present frame and return it. Returns None at the end, where `picture` has what was drawn."""
        return self.picture() if self.advance() is Reached.FRAME else None

    def step_call(self) -> PlayedCall | None:
        """Play one call and return it. Returns None at the end."""
        self._drop_stepper()
        played = self._player.play_call()
        if played and played.frame != self.frame:
            self._arrive(Reached.FRAME)
        return played

    def step_draw(self, count: int = 1) -> Draw | None:
        """Play `count` draws of this frame and return the last. Returns None if the frame or the trace ends first.

        A draw is a call that can change pixels. In a register trace it is a triangle, a fill or a row of LFB writes.
        """
        if count < 1:
            raise UsageError(f"a step must be of 1 draw or more, not {count}")
        while upcoming := self._player.upcoming_draws(count):
            if self.advance(upcoming.next_index) is not Reached.INDEX:
                break
            count -= upcoming.found
            if not count and (played := self.step_call()):
                return draw_of_call(played)
        return None

    def draws(self) -> Iterator[Draw]:
        """Play the rest of this frame, and pause after each draw."""
        return iter(self.step_draw, None)

    def bus_draws(self) -> Iterator[Draw]:
        """Play the rest of this frame, and pause after each triangle, fill and row of LFB writes, even inside a call.

        Any other move of the cursor first finishes that call, and ends this iteration.
        """
        frame, stepper = self.frame, self._stepper_here()
        moves = self._moves
        while self.frame == frame and (upcoming := self._player.upcoming_draws(1)):
            for traffic in self._player.traffic(upcoming.next_index + upcoming.found):
                self._is_inside_call = True
                for draw in self._draws_in(traffic, stepper):
                    yield draw
                    if self._moves != moves:
                        return
                self._is_inside_call = False
                self._arrive(traffic.reached)

    def traffic(self, until: int | None = None, *, brief: bool = False) -> Iterator[Traffic]:
        """Play as `advance` does, and yield all that reaches the chip, a part at a time.

        `brief` traffic costs little more than `advance`. It has the accesses of a brief tap (see `Chip.start_tap`).
        """
        self._drop_stepper()
        for traffic in self._player.traffic(until, brief=brief):
            self._arrive(traffic.reached)
            yield traffic

    def watch(self, *watchers: Watcher, until: int | None = None) -> Reached:
        """Play as `advance` does, and let the watchers look at the chip before any access that they pick."""
        stepper, reached = self._stepper_here(), Reached.INDEX
        for traffic in self._player.traffic(until):
            self._is_inside_call = True  # It stays so if a watcher raises an error, which leaves the stepper behind.
            stepper.show(traffic, watchers)
            self._is_inside_call, reached = False, traffic.reached
        return self._arrive(reached)

    # Questions that need a part of the trace played on the stepper. They move the cursor.

    def moment(self, index: int) -> Moment:
        """The card just after the call of that index. The cursor is left there."""
        refuse_pipe(self.path)
        try:
            self.seek(index)
            frame, call = self.frame, self._player.upcoming()
            if self.advance(index + 1) is Reached.END:
                raise PastTheEndError
        except PastTheEndError:
            raise self._no_such_call(index) from None
        self.seek_frame(frame)
        overdraw, textures = OverdrawCounter(self.card, self.chip.state), TextureCollector()
        self.watch(overdraw, textures, until=index + 1)
        width, height = self.chip.size
        if not (width and height):
            raise TraceError(f"{self.trace.name}: at {index} the screen is {width}x{height}, so it has no picture")
        snapshot, counts = self.chip.snapshot(), overdraw.counts(width, height)
        current = [textures.add_current(snapshot, tmu) for tmu in range(self.card.tmus)]
        return Moment(index, frame, call, snapshot, self.picture(), counts, textures.textures, current)

    def pixel_history(self, x: int, y: int, frame: int = 0, *, since: int | None = None) -> PixelHistory:
        """What happened to a pixel during a frame, or from the start of frame `since` on. `y` counts from the top.

        The frame after a trace's last swap counts too, if anything was drawn in it.
        """
        if since is not None and since > frame:
            raise UsageError(f"the history of frame {frame} cannot start at frame {since}, which is later")
        since = frame if since is None else since
        return self._record_history(self._find_pixel(x, y, frame, since), since)

    def last_write(self, x: int, y: int, frame: int = 0, buffer: Literal["color", "aux"] = "color") -> Touch | None:
        """The draw that gave a frame's pixel its value, even if that was in an earlier frame."""
        target = self._find_pixel(x, y, frame, frame)
        writes = (self._record_history(target, since).last_write(buffer) for since in frames_back_from(frame))
        return next(filter(None, writes), None)

    def last_download(self, tmu: int, address: int) -> Download | None:
        """The last call before the cursor that loaded that byte of texture memory. The cursor is moved.

        Once a key frame has been used, the search goes back only so far that it stays quick.
        """
        end, frame = self.index, self.frame
        for start in frames_back_from(frame, 0 if self.key_frame is None else max(frame - _MAX_SEARCHED_FRAMES, 0)):
            self.seek_frame(start)
            self._drop_stepper()
            first, memory = self.index, tmu % self.card.texture_memories
            downloads = self._player.downloads(end)
            near = [
                one for one in downloads if address in one.addresses and one.tmu % self.card.texture_memories == memory
            ]
            if found := next((one for one in near[::-1] if self._writes_texel(one.call.index, memory, address)), None):
                return found
            end = first
        return None

    def _writes_texel(self, index: int, memory: int, address: int) -> bool:
        """A call may load just a part of its texture. So the byte is spoiled on the stepper, to see if it is mended."""
        self.seek(index)
        stepper = self._stepper_here()
        spoiled = stepper.scratch_snapshot()
        spoiled.texture_memory[memory, address] ^= 0xFF
        stepper.chip.restore(spoiled)
        self.watch(Watcher(), until=index + 1)
        ours, theirs = (chip.texture_bytes(memory, address, 1).item() for chip in (stepper.chip, self._player.chip))
        self._drop_stepper()
        return bool(ours == theirs)

    def _find_pixel(self, x: int, y: int, frame: int, since: int) -> Target:
        """Which words of memory a frame shows is known only at its end, so the frame is played once to find them."""
        refuse_pipe(self.path)
        if not self._played_frame or self._played_frame.number != frame:
            try:
                for start in since, frame:
                    self.seek_frame(start)
                    self.bookmark()
            except PastTheEndError:
                raise self.no_such_frame(frame) from None
            earlier, self._played_frame = self._played_frame, None
            self._played_frame = self._play_frame(earlier.end if earlier else None)
        return self._played_frame.locate(x, y, self.trace.name)

    def _play_frame(self, reuse: Snapshot | None) -> PlayedFrame:
        frame, kept, size = self.frame, [], 0
        try:
            for traffic in self.traffic(brief=True):
                size += traffic.accesses.nbytes + len(traffic.calls.records)
                if size <= _MAX_KEPT_TRAFFIC_BYTES:
                    kept.append(traffic)
        except TraceError:
            # The frame in which a program crashed is worth looking at.
            if self.frame != frame or not self.has_unfinished_frame:
                raise
        finished = self.frame > frame
        if not finished and not self.has_unfinished_frame:
            raise self.no_such_frame(frame)
        shown = reg.Buffer.FRONT if finished else reg.Buffer[self._player.drawn_buffer.upper()]
        traffic_kept = kept if size <= _MAX_KEPT_TRAFFIC_BYTES else None
        return PlayedFrame(frame, finished, self.chip.snapshot(reuse=reuse), shown, self.has_aux, traffic_kept)

    def _record_history(self, target: Target, since: int) -> PixelHistory:
        """Brief traffic shows which calls may reach the pixel. Only those are then played on the stepper."""
        self.seek_frame(since)
        self.bookmark()
        start, first = self._stepper_here().scratch_snapshot(), self.index
        reach, kept = Reach(target, start), self._played_frame and self._played_frame.traffic
        recorder = HistoryRecorder(target, start, reach)
        # Finding the pixel has already raised any fault that comes before its frame.
        with suppress(TraceError):
            for _ in range(since, target.frame + (not kept)):
                for traffic in self.traffic(brief=True):
                    reach.scan(traffic)
        for traffic in kept or ():
            reach.scan(traffic)
        self.seek_frame(since)
        with suppress(TraceError):
            for calls in reach.call_ranges(first):
                while self.advance(calls.start) is Reached.FRAME:
                    pass
                while self.frame <= target.frame and self.watch(recorder, until=calls.stop) is Reached.FRAME:
                    pass
        return recorder.history()

    def _draws_in(self, traffic: Traffic, stepper: BusStepper) -> Iterator[Draw]:
        ends = np.flatnonzero(draw_ends(traffic.accesses)) + 1
        for end in stepper.pauses(traffic, ends.tolist()):
            yield draw_of_access(traffic.accesses[end - 1 : end], traffic.frame)
        if traffic.snapshot:
            stepper.chip.restore(traffic.snapshot)
            yield Draw(self.index - 1, traffic.frame, "snapshot")

    def _leave_wrong_key_frames(self) -> None:
        """Once one has proved wrong, none is used, and nor is anything that was drawn from one."""
        if self._uses_key_frames and self._player.has_met_wrong_key_frame:
            self._uses_key_frames = False
            self._bookmarks.clear()
            if self.key_frame is not None:
                self._jump(None, is_past=True)

    def _jump(self, bookmark: Bookmark | None, is_past: bool, **goal: int) -> None:
        """Go to whichever is the last before the goal: a key frame, `bookmark`, the beginning, or where it is now."""
        self._drop_stepper()
        marked, here = bookmark.frame_number if bookmark else 0, 0 if is_past else self.frame + 1
        is_far = goal.get("frame", sys.maxsize) > here and goal.get("index", 1) > 0
        if is_far and self._uses_key_frames and self._player.jump_to_key_frame(**goal, after=max(marked, here)):
            return
        if not is_past and marked <= self.frame:
            return
        if self._is_closed:
            raise UsageError(f"{self.trace.name}: the trace has been closed")
        if bookmark and self._player.can_jump_to(bookmark):
            self._player.jump_to(bookmark)
            return
        refuse_pipe(self.path)
        old = self._player
        self._player = open_player(
            self.path, card=self.card, threads=self._threads, on_mismatch=self.mismatches.add, start=bookmark
        )
        self._player.checked, self._player.keeps_opening, self._player.opening = old.played(), True, old.opening
        old.close()

    def _arrive(self, reached: Reached) -> Reached:
        if reached is Reached.FRAME and self._makes_bookmarks:
            self._bookmarks.offer(self._player)
        return reached

    def _stepper_here(self) -> BusStepper:
        if self._is_inside_call:
            self._drop_stepper()
        if not self._stepper and self._spare_stepper:
            self._stepper, self._spare_stepper = self._spare_stepper, None
            self._stepper.follow(self._player)
        self._stepper = self._stepper or BusStepper(self._player)
        return self._stepper

    def _drop_stepper(self) -> None:
        """The stepper cannot follow a player that moves with its tap off."""
        if self._stepper:
            self._spare_stepper, self._moves = self._stepper, self._moves + 1
        self._stepper, self._is_inside_call = None, False

    def _no_such_call(self, index: int) -> PastTheEndError:
        unit = "call" if self.api else "record"
        return PastTheEndError(f"{self.trace.name}: there is no {unit} {index}: the last is {self.index - 1}")
