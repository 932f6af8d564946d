"""The Glide 2 and Glide 3 driver, in Cython's pure-Python mode. It is compiled, never imported.

cext/generate/driver.py joins these modules into one unit, so that the compiler can inline across them, and core.pyx
makes that `glide.driver._core`. `c.pyi` describes to mypy the C vocabulary that they share.

A function named after a Glide call is that call. It has a 3 at the end if only Glide 3 does it that way. Before it
runs, the generated dispatcher has checked what the API table declares: the record's shape, an open screen, null
pointers and enums. Lengths are checked here, beside the code that reads the data.

Cython infers the types of locals, but makes a float that is assigned in two places a double: annotate those as `f32`.

Section numbers are those of docs/reference/glide2.md, unless they name Glide 3.
"""
