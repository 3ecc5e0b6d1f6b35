#include "cli/commands.h"
#include "cli/print.h"

int ins_cli_simulate(int argc, char **argv)
{
    (void)argc;
    ins_cli_print(stderr, "Usage: %s COMMAND\n", argv[0]);
    ins_cli_list_commands();
    return 1;
}
