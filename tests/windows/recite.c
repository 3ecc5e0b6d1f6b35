/* Stands for any tool. Prints the file that has its own name with .txt added, and writes its arguments, one
 * to a line, to the one with .log added. */
#include <stdio.h>
#include <windows.h>

static FILE *open_own(const wchar_t *ending, const wchar_t *mode)
{
    wchar_t path[2 * MAX_PATH];
    GetModuleFileNameW(NULL, path, MAX_PATH);
    return _wfopen(lstrcatW(path, ending), mode);
}

int main(int argc, char **argv)
{
    FILE *text = open_own(L".txt", L"rb"), *log = open_own(L".log", L"ab");
    for (int c; text && (c = getc(text)) != EOF;)
        putchar(c);
    for (int i = 1; log && i < argc; i++)
        fprintf(log, "%s\n", argv[i]);
    return 0;
}
