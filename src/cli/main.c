#include "cli/commands.h"

int main(int argc, char **argv)
{
    return ins_cli_main(argc, argv, NULL);
}
