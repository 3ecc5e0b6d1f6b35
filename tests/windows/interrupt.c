/* interrupt EVENT COMMAND_LINE
 * Starts a program, and after a line on standard input sends it a console event as Windows does: on a new
 * thread, at CtrlRoutine. After the event of a closing window, the program is ended when that returns, or in
 * 5 seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int argc, char **argv)
{
    PROCESS_INFORMATION child;
    STARTUPINFOA streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    if (argc != 3 || !CreateProcessA(NULL, argv[2], NULL, NULL, TRUE, 0, NULL, NULL, &streams, &child))
        return 99;
    getchar();
    const UINT_PTR event = strtoul(argv[1], NULL, 10);
    void *routine = (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine");
    HANDLE thread =
        CreateRemoteThread(child.hProcess, NULL, 0, routine, (void *)event, 0, NULL); // NOLINT(*-int-to-ptr)
    if (event == CTRL_CLOSE_EVENT)
        WaitForSingleObject(thread, 5000);
    WaitForSingleObject(child.hProcess, event == CTRL_CLOSE_EVENT ? 100 : 60000);
    TerminateProcess(child.hProcess, 98);
    DWORD status;
    GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
