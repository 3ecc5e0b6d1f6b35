#include "cli/commands.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    int (*run_on_ranks)(int argc, char **argv, ins_ranks *ranks);
    const char *summary;
} command;

static const command commands[] = {
    {"run", NULL, ins_cli_run, "simulate a scene: transducers and a medium, described in YAML"},
    {"export", NULL, ins_cli_export, "write a scene as a k-Wave input file"},
    {"check", ins_cli_check, NULL,
     "find the errors, the safe step and the needs of a job, without running it"},
    {"plot", ins_cli_plot, NULL, "draw a result, or the medium, sources and sensors of an input"},
    {"doctor", ins_cli_doctor, NULL, "explain why a CUDA program does not build or run"},
    {0}, /* ends the table */
};

void ins_cli_list_commands(void)
{
    for (const command *each = commands; each->name; each++)
        printf("  %-28s %s\n", each->name, each->summary);
}

int ins_cli_main(int argc, char **argv, ins_ranks *ranks)
{
    const command *named = commands;
    while (named->name && (argc < 2 || strcmp(argv[1], named->name) != 0))
        named++;
    if (!named->name)
        return ins_cli_simulate(argc, argv, ranks);
    if (named->run_on_ranks)
        return named->run_on_ranks(argc - 1, argv + 1, ranks);
    return ins_leads(ranks) ? named->run(argc - 1, argv + 1) : 0;
}
