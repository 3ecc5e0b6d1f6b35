/* The commands of the program. Each takes its own name as argv[0] and returns the exit status. */
#ifndef INS_CLI_COMMANDS_H
#define INS_CLI_COMMANDS_H

#include "base/ranks.h"

/* The whole program. `ranks` is NULL for a process on its own; the leader's status is the one that counts. */
int ins_cli_main(int argc, char **argv, ins_ranks *ranks);

int ins_cli_check(int argc, char **argv);
int ins_cli_doctor(int argc, char **argv);
int ins_cli_plot(int argc, char **argv);
int ins_cli_run(int argc, char **argv, ins_ranks *ranks);
int ins_cli_export(int argc, char **argv, ins_ranks *ranks);

/* What runs when the first argument names no command. */
int ins_cli_simulate(int argc, char **argv, ins_ranks *ranks);

/* Prints a line of help for each named command. */
void ins_cli_list_commands(void);

#endif
