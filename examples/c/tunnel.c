/* Glide 2: a flight down a textured tunnel into fog, with a bar stored straight into the frame buffer.
 *
 *     cc tunnel.c $(pkg-config --cflags --libs glide2x) -lm -o tunnel && ./tunnel [FRAMES]
 */
#include <glide.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 480, SIDES = 12, RINGS = 24, TEXTURE_SIDE = 64, FOG_COLOR = 0x102040 };

static void load_texture(void)
{
    static FxU16 texels[TEXTURE_SIDE][TEXTURE_SIDE];
    GrTexInfo info = {GR_LOD_64, GR_LOD_64, GR_ASPECT_1x1, GR_TEXFMT_RGB_565, texels};
    for (int t = 0; t < TEXTURE_SIDE; t++)
        for (int s = 0; s < TEXTURE_SIDE; s++) {
            int is_mortar = t % 16 < 2 || (s + t / 16 * 16) % 32 < 2;
            texels[t][s] = is_mortar ? 0xBDF7 : (22 + (s * t) % 7) << 11 | 20 << 5 | 6;
        }
    grTexDownloadMipMap(GR_TMU0, grTexMinAddress(GR_TMU0), GR_MIPMAPLEVELMASK_BOTH, &info);
    grTexSource(GR_TMU0, grTexMinAddress(GR_TMU0), GR_MIPMAPLEVELMASK_BOTH, &info);
    grTexFilterMode(GR_TMU0, GR_TEXTUREFILTER_BILINEAR, GR_TEXTUREFILTER_BILINEAR);
    grTexCombineFunction(GR_TMU0, GR_TEXTURECOMBINE_DECAL);
    guColorCombineFunction(GR_COLORCOMBINE_TEXTURE_TIMES_ITRGB);
}

static void turn_on_fog(void)
{
    GrFog_t table[GR_FOG_TABLE_SIZE];
    guFogGenerateExp(table, 0.12f);
    grFogTable(table);
    grFogColorValue(FOG_COLOR);
    grFogMode(GR_FOG_WITH_TABLE);
}

static GrVertex wall_corner(int side, int ring, int frame, float s, float t)
{
    float angle = side * 6.2831853f / SIDES + frame * 0.01f;
    float distance = 1 + ring + (19 - frame % 20) / 20.0f;
    GrVertex corner = {0};
    corner.oow = 1 / distance;
    corner.x = WIDTH / 2 + 850 * cosf(angle) * corner.oow;
    corner.y = HEIGHT / 2 + 850 * sinf(angle) * corner.oow;
    corner.r = corner.g = corner.b = 170 + 80 * sinf(angle);
    corner.tmuvtx[0].sow = s * corner.oow;
    corner.tmuvtx[0].tow = t * corner.oow;
    return corner;
}

static void draw_walls(int frame)
{
    for (int ring = 0; ring < RINGS; ring++)
        for (int side = 0; side < SIDES; side++) {
            GrVertex corners[] = {
                wall_corner(side, ring, frame, 0, 0),
                wall_corner(side + 1, ring, frame, 256, 0),
                wall_corner(side + 1, ring + 1, frame, 256, 256),
                wall_corner(side, ring + 1, frame, 0, 256),
            };
            guDrawPolygonVertexListWithClip(4, corners);
        }
}

static void draw_bar(int length)
{
    GrLfbInfo_t lock = {.size = sizeof lock};
    if (!grLfbLock(GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER, GR_LFBWRITEMODE_565, GR_ORIGIN_UPPER_LEFT, FXFALSE, &lock))
        return;
    for (int y = HEIGHT - 8; y < HEIGHT; y++) {
        FxU16 *row = (FxU16 *)((char *)lock.lfbPtr + y * lock.strideInBytes);
        for (int x = 0; x < length; x++)
            row[x] = 0xFFE0;
    }
    grLfbUnlock(GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER);
}

int main(int argc, char **argv)
{
    int frames = argc > 1 ? atoi(argv[1]) : 600;
    grGlideInit();
    grSstSelect(0);
    if (!grSstWinOpen(0, GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, GR_ORIGIN_UPPER_LEFT, 2, 0)) {
        fputs("cannot open the screen\n", stderr);
        return 1;
    }
    load_texture();
    turn_on_fog();
    for (int frame = 0; frame < frames; frame++) {
        grBufferClear(FOG_COLOR, 0, 0);
        draw_walls(frame);
        draw_bar(WIDTH * (frame + 1) / frames);
        grBufferSwap(1);
    }
    grGlideShutdown();
    return 0;
}
