#include "cli/commands.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command;

static const command commands[] = {
    {"run", ins_cli_run, "simulate a scene: transducers and a medium, described in YAML"},
    {"export", ins_cli_export, "write a scene as a k-Wave input file"},
    {"check", ins_cli_check, "find the errors, the safe step and the needs of a job, without running it"},
    {"plot", ins_cli_plot, "draw a result, or the medium, sources and sensors of an input"},
    {"doctor", ins_cli_doctor, "explain why a CUDA program does not build or run"},
    {NULL, NULL, NULL}, /* ends the table */
};

void ins_cli_list_commands(void)
{
    for (const command *each = commands; each->name; each++)
        printf("  %-28s %s\n", each->name, each->summary);
}

int main(int argc, char **argv)
{
    for (const command *each = commands; argc > 1 && each->name; each++)
        if (strcmp(argv[1], each->name) == 0)
            return each->run(argc - 1, argv + 1);
    return ins_cli_simulate(argc, argv);
}
