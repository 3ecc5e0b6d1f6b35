/* hold FILE MILLISECONDS [lock]
 * Keeps a file open as a viewer would, for that long or until standard input ends. With `lock`, it also takes
 * the lock of an HDF5 reader. Prints whether it could. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int argc, char **argv)
{
    HANDLE file =
        CreateFileA(argv[1], GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    const int held =
        file != INVALID_HANDLE_VALUE &&
        (argc < 4 || LockFileEx(file, LOCKFILE_FAIL_IMMEDIATELY, 0, MAXDWORD, MAXDWORD, &(OVERLAPPED){0}));
    puts(held ? "held" : "refused");
    fflush(stdout);
    const DWORD milliseconds = strtoul(argv[2], NULL, 10);
    if (milliseconds)
        Sleep(milliseconds);
    else
        getchar();
    return 0;
}
