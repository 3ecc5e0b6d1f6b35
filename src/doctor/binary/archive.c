/* Static libraries, in the GNU and Microsoft forms of ar. */
#include "doctor/binary/binary.h"

#include <stdlib.h>

enum { MAGIC_SIZE = 8, HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_AT = 48, SIZE_WIDTH = 10, END_AT = 58 };

bool dr_is_archive(dr_bytes file)
{
    return DR_HAS(file, 0, "!<arch>\n") || DR_HAS(file, 0, "!<thin>\n");
}

/* A name is "name/", or "/offset" into the member called "//". */
static const char *member_name(dr_bytes header, dr_bytes long_names)
{
    char *name = dr_trim(header.pool, dr_name_at(dr_slice(header, 0, NAME_SIZE, "a name"), 0));
    if (name[0] == '/')
        name = dr_name_at(long_names, strtoull(name + 1, NULL, 10));
    if (dr_ends(name, "/"))
        name[strlen(name) - 1] = 0;
    return name;
}

void dr_read_archive(dr_binary *binary, dr_bytes file)
{
    if (DR_HAS(file, 0, "!<thin>"))
        dr_refuse(file.pool, "it is a thin archive, which only names its objects: pass those");
    dr_bytes long_names = dr_slice(file, 0, 0, "the table of names");
    for (uint64_t at = MAGIC_SIZE; at < file.size;) {
        const dr_bytes header = dr_slice(file, at, HEADER_SIZE, "a member's header");
        if (!DR_HAS(header, END_AT, "`\n"))
            dr_refuse(file.pool, "it is damaged: byte %llu does not start a member", (unsigned long long)at);
        const uint64_t size =
            strtoull(dr_name_at(dr_slice(header, SIZE_AT, SIZE_WIDTH, "a size"), 0), NULL, 10);
        const dr_bytes member = dr_slice(file, at + HEADER_SIZE, size, "a member");
        const bool is_index = DR_HAS(header, 0, "/ ") || DR_HAS(header, 0, "/SYM") || DR_HAS(header, 0, "/<");
        if (DR_HAS(header, 0, "//")) {
            long_names = member;
        } else if (!is_index && (dr_is_elf(member) || dr_is_coff(member))) {
            binary->member = member_name(header, long_names);
            (dr_is_elf(member) ? dr_read_elf : dr_read_coff)(binary, member);
        }
        at += HEADER_SIZE + size + size % 2;
    }
    binary->format = "archive";
}
