"""The kit for a real card or an emulated PC, and the probes that it runs (docs/reference/kit.md)."""
