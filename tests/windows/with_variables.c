/* with_variables COMMAND_LINE NAME=VALUE...
 * Runs a program with variables that Wine would not take from its own environment, such as PATH. */
#include <stdlib.h>
#include <windows.h>

int wmain(int argc, wchar_t **argv)
{
    for (int i = 2; i < argc; i++)
        _wputenv(argv[i]);
    PROCESS_INFORMATION child;
    DWORD status = 99;
    if (CreateProcessW(NULL, argv[1], NULL, NULL, TRUE, 0, NULL, NULL,
                       &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &child) &&
        WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0)
        GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
