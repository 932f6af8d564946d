/* Glide 2 calls whose data has private or unmapped memory in between. Each passes by itself. */
#include "screen.h"

#include "guard.h"

SCENARIO(between_the_rows_of_a_region)
{
    enum { ROWS = 100 }; /* The rows span several reservations of the ring. */
    char *pages = guarded_pages(2 * ROWS);
    open_screen();
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < 3; x++)
            ((FxU16 *)(pages + 2 * y * PAGE))[x] = 3 * y + x;
    CHECK(grLfbWriteRegion(BACK, 0, 0, GR_LFB_SRC_FMT_565, 3, ROWS, 2 * PAGE, pages));
    CHECK(grLfbWriteRegion(BACK, 8, 0, GR_LFB_SRC_FMT_565, 3, ROWS, -2 * PAGE, pages + 2 * (ROWS - 1) * PAGE));
    for (int y = 0; y < ROWS; y++)
        CHECK(pixel(BACK, 2, y) == 3 * y + 2 && pixel(BACK, 8, ROWS - 1 - y) == 3 * y);
}

SCENARIO(vertices_that_no_index_names)
{
    GrVertex *vertices = (GrVertex *)guarded_pages(200);
    int indices[] = {0, 2 * PAGE / 60 + 1, (256 << 10) / 60}; /* The last one lies across two reservations. */
    CHECK(mprotect((char *)vertices + (256 << 10) - PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
    open_screen();
    for (int i = 0; i < 3; i++)
        vertices[indices[i]] = (GrVertex){.x = i == 1 ? 100 : 0, .y = i == 2 ? 100 : 0, .g = 255};
    grDrawPolygon(3, indices, vertices);
    CHECK(pixel(BACK, 5, 90) == GREEN && pixel(BACK, 60, 60) == 0);
}

SCENARIO(fields_that_the_state_does_not_use)
{
    GrVertex *vertices = (GrVertex *)guarded_pages(1);
    open_screen();
    for (int i = 0; i < 3; i++) {
        vertices[i].x = i == 1 ? 100 : 0, vertices[i].y = i == 2 ? 100 : 0;
        vertices[i].r = vertices[i].b = 0, vertices[i].g = 255;
    }
    grDrawTriangle(vertices, vertices + 1, vertices + 2);
    CHECK(pixel(BACK, 5, 5) == GREEN);
}

SCENARIO(palette_entries_before_the_first)
{
    FxU32 *entries = (FxU32 *)(guarded_pages(3) + 2 * PAGE);
    entries[0] = entries[1] = 0;
    open_screen();
    grTexDownloadTablePartial(GR_TMU0, GR_TEXTABLE_PALETTE, entries - 200, 200, 201);
}
