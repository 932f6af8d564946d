"""The Glide 2 and Glide 3 driver: it turns a command stream into accesses to a chip."""

from glide.driver.driver import MAX_SLOTS, BadRecord, Driver, Event, Lock, Stop

__all__ = ["MAX_SLOTS", "BadRecord", "Driver", "Event", "Lock", "Stop"]
