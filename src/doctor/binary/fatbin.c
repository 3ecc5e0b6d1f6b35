/* NVIDIA's fat binaries. A container has a 16-byte header and a run of entries, each a header and an image.
 * NVIDIA does not document the layout; the offsets are those that toolkits 10 to 13 write. */
#include "base/numbers.h"
#include "doctor/binary/binary.h"

#include <lz4.h>
#include <zstd.h>

enum { CONTAINER_HEADER_SIZE = 6, CONTAINER_SIZE = 8, SMALLEST_CONTAINER_HEADER = 16 };
enum {
    ENTRY_KIND = 0,
    ENTRY_HEADER_SIZE = 4,
    ENTRY_IMAGE_SIZE = 8,
    ENTRY_PACKED_SIZE = 16,
    ENTRY_MINOR = 24,
    ENTRY_MAJOR = 26,
    ENTRY_SM = 28,
    ENTRY_NAME_OFFSET = 32,
    ENTRY_NAME_LENGTH = 36,
    ENTRY_FLAGS = 40,
    ENTRY_UNPACKED_SIZE = 56,
};
enum { KIND_PTX = 1, KIND_CUBIN = 2, KIND_LTO = 8 };
enum {
    FLAG_DEBUG = 0x2,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_SUFFIX_A = 0x100000,
    FLAG_SUFFIX_F = 0x200000
};

bool dr_is_fatbin(dr_bytes bytes)
{
    return DR_HAS(bytes, 0, "\x50\xed\x55\xba");
}

dr_unit *dr_add_unit(dr_binary *binary)
{
    dr_unit *unit = DR_NEW(binary->pool, dr_unit);
    unit->member = binary->member;
    dr_push(binary->pool, &binary->units, unit);
    return unit;
}

void dr_add_image(dr_binary *binary, dr_unit *unit, dr_target target)
{
    dr_add_target(binary->pool, &unit->targets, target);
    binary->image_counts[dr_add_target(binary->pool, &binary->targets, target)]++;
}

static void note_toolkit(dr_binary *binary, dr_target target, int cubin_version)
{
    const ins_toolkit_facts *by_ptx = ins_first_toolkit_with_ptx(target.ptx);
    /* Cubins of version 8 came with sm_100, and with CUDA 13 for the older GPUs. */
    const bool new_cubin = target.code == DR_CUBIN && cubin_version == 8 && target.sm < 100;
    const int toolkit = by_ptx ? by_ptx->version : new_cubin ? INS_CUDA(13, 0) : 0;
    binary->oldest_toolkit = (int)ins_max(binary->oldest_toolkit, toolkit);
}

static void read_entry(dr_binary *binary, dr_unit *unit, dr_bytes header)
{
    const uint64_t kind = dr_uint(header, ENTRY_KIND, 2), flags = dr_uint(header, ENTRY_FLAGS, 8);
    if (kind != KIND_PTX && kind != KIND_CUBIN && kind != KIND_LTO)
        return;
    const int major = (int)dr_uint(header, ENTRY_MAJOR, 2), minor = (int)dr_uint(header, ENTRY_MINOR, 2);
    const dr_target target = {
        .code = kind == KIND_PTX     ? DR_PTX
                : kind == KIND_CUBIN ? DR_CUBIN
                                     : DR_LTO,
        .sm = (int)dr_uint(header, ENTRY_SM, 2),
        .suffix = flags & FLAG_SUFFIX_A   ? 'a'
                  : flags & FLAG_SUFFIX_F ? 'f'
                                          : 0,
        .ptx = kind == KIND_PTX ? 10 * major + minor : 0,
    };
    dr_add_image(binary, unit, target);
    note_toolkit(binary, target, minor);
    unit->debug |= (flags & FLAG_DEBUG) != 0;
    const uint64_t name = dr_uint(header, ENTRY_NAME_OFFSET, 4);
    if (!unit->source && dr_uint(header, ENTRY_NAME_LENGTH, 4) && name < header.size)
        unit->source = dr_trim(binary->pool, dr_name_at(header, name));
}

/* Only a small cubin can be without functions, so no other is unpacked. */
static bool has_code(dr_bytes header, dr_bytes image)
{
    unsigned char small[16 << 10];
    const uint64_t flags = dr_uint(header, ENTRY_FLAGS, 8);
    if (flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        const uint64_t size = dr_uint(header, ENTRY_UNPACKED_SIZE, 8),
                       packed = dr_uint(header, ENTRY_PACKED_SIZE, 4);
        if (size > sizeof small || packed > sizeof small || packed > image.size)
            return true;
        const bool unpacked = flags & FLAG_ZSTD
                                  ? ZSTD_decompress(small, sizeof small, image.at, packed) == size
                                  : LZ4_decompress_safe((const char *)image.at, (char *)small, (int)packed,
                                                        sizeof small) == (int)size;
        dr_spend(image.pool, size / 8);
        image.at = small;
        image.size = unpacked ? size : 0;
    }
    return !dr_is_elf(image) || dr_cubin_has_code(image);
}

/* A link adds a unit without kernels, and so does a .cu file of host code. A unit without a cubin to show
 * that is taken to have kernels. */
static void read_entries(dr_binary *binary, dr_unit *unit, dr_bytes entries)
{
    bool seen_empty = false, seen_code = false;
    while (entries.size) {
        const dr_bytes header =
            dr_slice(entries, 0, dr_uint(entries, ENTRY_HEADER_SIZE, 4), "a fat binary entry");
        const dr_bytes image =
            dr_slice(entries, header.size, dr_uint(header, ENTRY_IMAGE_SIZE, 8), "a GPU image");
        read_entry(binary, unit, header);
        if (!seen_code && dr_uint(header, ENTRY_KIND, 2) == KIND_CUBIN) {
            seen_code = has_code(header, image);
            seen_empty = !seen_code;
        }
        entries = dr_rest(entries, header.size + image.size);
    }
    unit->has_kernels = unit->targets.count && !seen_empty;
}

void dr_read_fatbins(dr_binary *binary, dr_bytes section, bool relocatable)
{
    for (uint64_t at = 0; at < section.size;) {
        if (!section.at[at]) { /* a linker's padding */
            at++;
            continue;
        }
        const dr_bytes rest = dr_rest(section, at);
        if (!dr_is_fatbin(rest) || dr_uint(rest, CONTAINER_HEADER_SIZE, 2) < SMALLEST_CONTAINER_HEADER)
            dr_refuse(binary->pool, "it is damaged: byte %llu of its GPU code does not start a fat binary",
                      (unsigned long long)at);
        const uint64_t header_size = dr_uint(rest, CONTAINER_HEADER_SIZE, 2);
        const dr_bytes entries =
            dr_slice(rest, header_size, dr_uint(rest, CONTAINER_SIZE, 8), "a fat binary");
        dr_unit *unit = dr_add_unit(binary);
        unit->relocatable = relocatable;
        unit->maybe_device_linked = !relocatable;
        unit->offset = at;
        read_entries(binary, unit, entries);
        at += header_size + entries.size;
    }
}
