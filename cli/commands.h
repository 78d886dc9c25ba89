/* The subcommands. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "plot/plot.h"

typedef nf_code computation(const nf_data *data, const nf_options *options, nf_result **result,
                            nf_error *error);

typedef struct command {
    const char *name;
    unsigned bit; /* NF_FOR_FIT and so on */
    computation *compute;
    plot_function *plot; /* NULL in a build without plots */
    /* Tables, each between spaces, that a terminal shows only when --table names them. */
    const char *long_tables;
    const char *purpose, *examples;
} command;

enum {
    FOR_TESTS = NF_FOR_CONTRAST | NF_FOR_SHAPE,
    FOR_RESPONSES =
        NF_FOR_FIT | FOR_TESTS | NF_FOR_BANDWIDTH | NF_FOR_WEIGHTS | NF_FOR_RD | NF_FOR_DECOMPOSE,
    FOR_FILES = FOR_RESPONSES | NF_FOR_DENSITY,
    FOR_ALL = FOR_FILES | NF_FOR_KERNEL | NF_FOR_SIMULATE
};

/* NULL past the last. */
const command *command_at(size_t index);

#endif
