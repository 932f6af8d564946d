/* Treats the library as DOSBox-X's Glide pass-through does (docs/reference/abi.md, section 6).
 * Its arguments are a .3df file, and the names to look up. */
#include <dirent.h>
#include <dlfcn.h>
#include <glide.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: not true: %s\n", __LINE__, #condition), exit(99)))

static void *library;
static union { uint8_t bytes[1 << 16]; uint16_t texels[1 << 15]; GrVertex vertices[3]; } scratch;

/* Every argument is a whole register, as the guest's stack slots are. */
typedef uintptr_t slot;
typedef uint32_t function(slot, slot, slot, slot, slot, slot, slot);
#define CALL(name, ...) CALL_WITH(name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)
#define CALL_WITH(name, a, b, c, d, e, f, g, ...) \
    ((function *)dlsym(library, #name))((slot)(a), (slot)(b), (slot)(c), (slot)(d), (slot)(e), (slot)(f), (slot)(g))
#define TYPED(name) ((__typeof__(name) *)dlsym(library, #name))

static int count_entries(const char *folder)
{
    int count = 0;
    DIR *listing = opendir(folder);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static uint16_t pixel(int buffer, int x, int y)
{
    CHECK(CALL(grLfbReadRegion, buffer, x, y, 1, 1, 2, &scratch) == 1);
    return scratch.texels[0];
}

static uint16_t textured_pixel(void)
{
    memset(&scratch, 0, sizeof scratch);
    scratch.vertices[1].x = scratch.vertices[2].y = 20;
    scratch.vertices[0].oow = scratch.vertices[1].oow = scratch.vertices[2].oow = 1;
    CALL(grDrawTriangle, &scratch.vertices[0], &scratch.vertices[1], &scratch.vertices[2]);
    return pixel(GR_BUFFER_BACKBUFFER, 2, 2);
}

static void load_textures_through_one_buffer(const char *path)
{
    CALL(guColorCombineFunction, GR_COLORCOMBINE_DECAL_TEXTURE);
    CALL(guTexCombineFunction, GR_TMU0, GR_TEXTURECOMBINE_DECAL);
    GrTexInfo info = {GR_LOD_2, GR_LOD_2, GR_ASPECT_1x1, GR_TEXFMT_RGB_565, (void *)1};
    CHECK(CALL(grTexTextureMemRequired, GR_MIPMAPLEVELMASK_BOTH, &info) == 8);
    CALL(grTexSource, GR_TMU0, 0, GR_MIPMAPLEVELMASK_BOTH, &info);
    info.data = &scratch;
    for (int color = 1; color <= 2; color++) {
        scratch.texels[0] = color;
        CALL(grTexDownloadMipMap, GR_TMU0, 0, GR_MIPMAPLEVELMASK_BOTH, &info);
        CHECK(textured_pixel() == color);
    }

    Gu3dfInfo file;
    memset(&file, 0xEE, sizeof file);
    file.data = &scratch;
    CHECK(CALL(gu3dfLoad, path, &file) == 1 && file.mem_required == 10);
    GrMipMapId_t handle = TYPED(guTexAllocateMemory)(GR_TMU0, 3, 2, 2, file.header.format, GR_MIPMAP_DISABLE,
                                                     GR_LOD_1, GR_LOD_2, GR_ASPECT_1x1, 0, 0, 0, 0, 0, FXFALSE);
    GrMipMapInfo *record = TYPED(guTexGetMipMapInfo)(handle);
    CHECK(record->lod_min == GR_LOD_1 && record->lod_max == GR_LOD_2 && record->odd_even_mask == 3);
    CHECK(record->aspect_ratio == GR_ASPECT_1x1 && record->format == GR_TEXFMT_RGB_565);
    CALL(guTexDownloadMipMap, handle, &scratch, NULL);
    CALL(guTexSource, handle);
    CHECK(textured_pixel() == 0x1234 && record->data == &scratch);
}

static void use_the_later_locks_pointer(int write_mode, uint16_t blue)
{
    GrLfbInfo_t first = {.size = sizeof first}, later = first;
    CALL(grBufferClear, 0, 0, 0);
    CHECK(CALL(grLfbLock, GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER, write_mode, 0, 0, &first) == 1);
    CHECK(CALL(grLfbLock, GR_LFB_READ_ONLY, GR_BUFFER_BACKBUFFER, write_mode, 0, 0, &later) == 1);
    volatile uint8_t *range = later.lfbPtr;
    range[(8 << 20) - 1] = range[(8 << 20) - 2] + 1;
    range[later.strideInBytes + 6] = blue; /* One byte of a pixel. */
    CALL(grBufferSwap, 1);
    CHECK(CALL(grLfbUnlock, GR_LFB_READ_ONLY, GR_BUFFER_BACKBUFFER) == 1);
    CHECK(CALL(grLfbUnlock, GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER) == 1);
    CHECK(pixel(GR_BUFFER_FRONTBUFFER, 3, 1) == blue && pixel(GR_BUFFER_FRONTBUFFER, 4, 1) == 0);
}

static void run_a_guest(const char *texture_path)
{
    CALL(grSstWinClose, 0);
    CALL(grGlideInit, 0);
    CALL(grGlideInit, 0);
    CALL(grGlideGetVersion, &scratch);
    CHECK(scratch.bytes[0]);
    memset(&scratch, 0xEE, sizeof scratch);
    CHECK(CALL(grSstQueryHardware, &scratch) == 1 && scratch.bytes[147] == 0 && scratch.bytes[148] == 0xEE);
    CHECK(CALL(grSstWinOpen, UINTPTR_MAX - 5, GR_RESOLUTION_640x480, 0, 0, 0, 2, 1) == 1);
    CALL(grDitherMode, GR_DITHER_DISABLE);

    CALL(grDepthBufferMode, GR_DEPTHBUFFER_ZBUFFER);
    CALL(grDepthMask, 1);
    CALL(grBufferClear, 0, 0xABCDEF00, 0xABCD1234);
    CHECK(pixel(GR_BUFFER_AUXBUFFER, 0, 0) == 0x1234);
    CALL(grDepthBufferMode, GR_DEPTHBUFFER_DISABLE);

    uint8_t guest_state[312];
    memset(&scratch, 0xEE, sizeof scratch);
    CALL(grGlideGetState, scratch.bytes + 1);
    CHECK(scratch.bytes[313] == 0xEE);
    memcpy(guest_state, scratch.bytes + 1, 312);
    CALL(grColorMask, 0, 0);
    CALL(grGlideSetState, memcpy(scratch.bytes + 3, guest_state, 312));

    load_textures_through_one_buffer(texture_path);
    use_the_later_locks_pointer(GR_LFBWRITEMODE_565, 31);
    use_the_later_locks_pointer(GR_LFBWRITEMODE_555, 17);
    CALL(grSstWinClose, 0);
    CALL(grGlideShutdown, 0);
}

int main(int argc, char **argv)
{
    int threads = count_entries("/proc/self/task"), files = count_entries("/proc/self/fd");
    for (int loads = 0; loads < 2; loads++) {
        CHECK((library = dlopen("libglide2x.so", RTLD_NOW)));
        for (int i = 2; i < argc; i++)
            CHECK(dlsym(library, argv[i]));
        CHECK(!dlsym(library, "DispatchDosNT"));
        run_a_guest(argv[1]);
        CHECK(count_entries("/proc/self/task") == threads);
        CHECK(dlclose(library) == 0 && !dlopen("libglide2x.so", RTLD_NOW | RTLD_NOLOAD));
        CHECK(count_entries("/proc/self/fd") == files);
    }
    return 0;
}
