"""Playing traces on an external Glide library: a wrapper, an emulator's, or a real card's driver.

docs/reference/external.md is the specification. The build imports parts of this package before NumPy is there, so this
file imports nothing.
"""
