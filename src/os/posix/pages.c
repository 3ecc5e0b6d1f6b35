#define _DEFAULT_SOURCE
#include "os/pages.h"

#include <sys/mman.h>

void *ins_map_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

void ins_unmap_pages(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}
