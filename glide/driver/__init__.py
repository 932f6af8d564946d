"""The Glide 2 and Glide 3 driver: it turns a command stream into accesses to a chip. Its source is in cext/driver."""

from glide.api.events import Event
from glide.api.records import MAX_SLOTS
from glide.driver.driver import Driver, LfbStatus, Lock
from glide.driver.events import BadRecord, Stop
from glide.driver.refusals import Refusal
from glide.driver.scrubber import Scrubber

__all__ = ["MAX_SLOTS", "BadRecord", "Driver", "Event", "LfbStatus", "Lock", "Refusal", "Scrubber", "Stop"]
