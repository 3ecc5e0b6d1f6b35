/* Windows objects, and the PE programs and DLLs that are built around the same section table. */
#include "doctor/binary/binary.h"

enum {
    SECTION_SIZE = 40,
    SECTION_MEMORY_SIZE = 8,
    SECTION_ADDRESS = 12,
    SECTION_FILE_SIZE = 16,
    SECTION_OFFSET = 20
};
enum { HEADER_SIZE = 20, BIG_HEADER_SIZE = 56, IS_DLL = 0x2000, PE32_PLUS = 0x20b };

/* What cl /bigobj writes: the first bytes of an import stub, then a class id of its own. */
static bool is_big_object(dr_bytes file)
{
    return DR_HAS(file, 0, "\0\0\xff\xff") && DR_HAS(file, 12, "\xc7\xa1\xba\xd1");
}

bool dr_is_coff(dr_bytes file)
{
    const bool x64_or_arm64 = DR_HAS(file, 0, "\x64\x86") || DR_HAS(file, 0, "\x64\xaa");
    const bool object = (x64_or_arm64 || DR_HAS(file, 0, "\x4c\x01")) && DR_HAS(file, 16, "\0\0");
    return object || is_big_object(file) ||
           (DR_HAS(file, 0, "MZ") && memchr(file.at, 0, file.size < 64 ? file.size : 64));
}

static dr_bytes contents(dr_bytes file, dr_bytes header)
{
    const uint64_t offset = dr_uint(header, SECTION_OFFSET, 4);
    return dr_slice(file, offset, offset ? dr_uint(header, SECTION_FILE_SIZE, 4) : 0, "a section");
}

/* The bytes that are loaded at `address`, to the end of their section. */
static dr_bytes loaded_at(dr_bytes file, dr_bytes table, uint64_t address)
{
    dr_spend(file.pool, table.size);
    for (; table.size; table = dr_rest(table, SECTION_SIZE)) {
        const uint64_t offset = address - dr_uint(table, SECTION_ADDRESS, 4);
        if (offset < contents(file, table).size)
            return dr_rest(contents(file, table), offset);
    }
    dr_refuse(file.pool, "it is damaged: its list of DLLs lies outside its sections");
}

typedef struct {
    dr_bytes header, optional, table;
} headers;

static headers read_headers(dr_bytes file)
{
    const bool linked = DR_HAS(file, 0, "MZ");
    const uint64_t start = linked ? dr_uint(file, 0x3c, 4) + 4 : 0;
    const dr_bytes header = dr_slice(file, start, HEADER_SIZE, "the header");
    if (linked && !DR_HAS(file, start - 4, "PE\0\0"))
        dr_refuse(file.pool, "it is damaged: it starts as a Windows program, but has no PE header");
    const dr_bytes optional = dr_slice(file, start + HEADER_SIZE, dr_uint(header, 16, 2), "the header");
    const dr_bytes table = dr_slice(file, start + HEADER_SIZE + optional.size,
                                    SECTION_SIZE * dr_uint(header, 2, 2), "the section table");
    return (headers){header, optional, table};
}

void dr_read_imports(dr_binary *binary, dr_bytes file)
{
    const headers found = read_headers(file);
    const dr_bytes optional = found.optional, table = found.table;
    static const struct {
        int directory, entry_size, name_at;
    } lists[] = {{1, 20, 12}, {13, 32, 4}}; /* loaded at the start, and on first use */
    const uint64_t directories = dr_uint(optional, 0, 2) == PE32_PLUS ? 112 : 96;
    for (int i = 0; i < 2; i++) {
        const uint64_t at = directories + 8 * lists[i].directory;
        if (at + 8 > optional.size || !dr_uint(optional, at, 4))
            continue;
        dr_bytes entries = loaded_at(file, table, dr_uint(optional, at, 4));
        for (uint64_t name; (name = dr_uint(entries, lists[i].name_at, 4));
             entries = dr_rest(entries, lists[i].entry_size))
            dr_push(binary->pool, &binary->libraries, dr_name_at(loaded_at(file, table, name), 0));
    }
}

/* Programs cut section names to 8 bytes. Objects keep long ones, as "/offset" into `strings`. */
static void read_sections(dr_binary *binary, dr_bytes file, dr_bytes table, uint64_t strings)
{
    for (; table.size; table = dr_rest(table, SECTION_SIZE)) {
        dr_bytes name = table, bytes = contents(file, table);
        if (DR_HAS(table, 0, "/"))
            name = dr_rest(file, strings + dr_number(dr_name_at(dr_slice(table, 1, 7, "a name"), 0)));
        const uint64_t used = dr_uint(table, SECTION_MEMORY_SIZE, 4);
        if (used && used < bytes.size)
            bytes.size = used;
        if (DR_HAS(name, 0, ".nv_fatb") || DR_HAS(name, 0, "__nv_rel"))
            dr_read_fatbins(binary, bytes, DR_HAS(name, 0, "__nv_rel"));
    }
}

void dr_read_coff(dr_binary *binary, dr_bytes file)
{
    binary->is_windows = true;
    binary->format = "COFF object";
    if (is_big_object(file)) {
        const dr_bytes table =
            dr_slice(file, BIG_HEADER_SIZE, SECTION_SIZE * dr_uint(file, 44, 4), "the section table");
        read_sections(binary, file, table, dr_uint(file, 48, 4) + 20 * dr_uint(file, 52, 4));
        return;
    }
    const headers found = read_headers(file);
    read_sections(binary, file, found.table, dr_uint(found.header, 8, 4) + 18 * dr_uint(found.header, 12, 4));
    if (DR_HAS(file, 0, "MZ")) {
        binary->is_library = dr_uint(found.header, 18, 2) & IS_DLL;
        binary->format = binary->is_library ? "Windows DLL" : "Windows program";
        dr_read_imports(binary, file);
        /* A 32-bit program has other system folders, and no CUDA. */
        binary->is_program = !binary->is_library && dr_uint(found.optional, 0, 2) == PE32_PLUS;
    }
}
