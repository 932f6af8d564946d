"""Glide's first program, line by line as it would be in C. Writes triangle.png."""

from glide import glide2 as gr

with gr.Glide2() as g:
    g.grGlideInit()
    g.grSstSelect(0)
    g.grSstWinOpen(
        0, gr.GR_RESOLUTION_640x480, gr.GR_REFRESH_60Hz, gr.GR_COLORFORMAT_ABGR, gr.GR_ORIGIN_UPPER_LEFT, 2, 1
    )
    g.grColorCombine(
        gr.GR_COMBINE_FUNCTION_LOCAL,
        gr.GR_COMBINE_FACTOR_NONE,
        gr.GR_COMBINE_LOCAL_ITERATED,
        gr.GR_COMBINE_OTHER_NONE,
        gr.FXFALSE,
    )

    a = gr.GrVertex(x=320, y=60, r=255)
    b = gr.GrVertex(x=560, y=420, g=255)
    c = gr.GrVertex(x=80, y=420, b=255)

    g.grBufferClear(0, 0, gr.GR_WDEPTHVALUE_FARTHEST)
    g.grDrawTriangle(a, b, c)
    g.grBufferSwap(1)

    g.frame.image().save("triangle.png")
    g.grGlideShutdown()
