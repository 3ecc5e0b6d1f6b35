#define _DEFAULT_SOURCE
#include "os/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_stream(int descriptor, size_t limit, ins_contents *contents)
{
    for (size_t capacity = 0; contents->size <= limit;) {
        if (contents->size == capacity) {
            capacity = capacity < limit / 2 ? 2 * capacity + 65536 : capacity + limit / 2;
            void *larger = realloc(contents->bytes, capacity);
            if (!larger)
                return ENOMEM;
            contents->bytes = larger;
        }
        const ssize_t count =
            read(descriptor, (char *)contents->bytes + contents->size, capacity - contents->size);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        contents->size += count > 0 ? (size_t)count : 0;
    }
    return EFBIG;
}

static bool map(int descriptor, ins_contents *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode) || status.st_size <= 0)
        return false;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes != MAP_FAILED)
        *contents = (ins_contents){bytes, (size_t)status.st_size, true};
    return contents->mapped;
}

int ins_contents_read(const char *path, size_t stream_limit, ins_contents *contents)
{
    *contents = (ins_contents){0};
    const int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (descriptor < 0)
        return errno;
    const int error = map(descriptor, contents) ? 0 : read_stream(descriptor, stream_limit, contents);
    if (path)
        close(descriptor);
    return error;
}

void ins_contents_release(ins_contents *contents)
{
    if (contents->mapped)
        munmap(contents->bytes, contents->size);
    else
        free(contents->bytes);
    *contents = (ins_contents){0};
}

bool ins_input_is_waiting(double seconds)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status))
        return false;
    if (S_ISREG(status.st_mode))
        return status.st_size > 0;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return S_ISFIFO(status.st_mode) && poll(&input, 1, (int)(1000 * seconds)) > 0 && (input.revents & POLLIN);
}
