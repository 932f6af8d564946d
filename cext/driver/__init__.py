"""The Glide 2 and Glide 3 driver, in Cython's pure-Python mode. It is compiled, never imported.

cext/generate/driver.py joins these modules into one unit, so that the compiler can inline across them, and core.pyx
makes that `glide.driver._core`. `c.pyi` describes to mypy the C vocabulary that they share.

A function that is named after a Glide call is that call's handler. Its name ends in 3 if it serves only Glide 3. Before
it runs, the generated dispatcher has checked what the API table declares: the record's shape, the card's extensions and
TMUs, an open screen, null pointers and enums. A handler checks its blobs' lengths, beside the code that reads them.

Cython infers the types of locals, but makes a float that is assigned in two places a double: annotate those as `f32`.

Section numbers are those of docs/reference/glide2.md, unless they name Glide 3.
"""
