/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "commands.h"
#include "read/layout.h"

/* The command's own options. Those up to OPTION_APPEND choose columns. */
typedef enum option_id {
    OPTION_X,
    OPTION_Y,
    OPTION_WEIGHTS,
    OPTION_TRIALS,
    OPTION_EXPOSURE,
    OPTION_CLUSTER,
    OPTION_TIME,
    OPTION_TREATMENT,
    OPTION_COVARIATES,
    OPTION_BY,
    OPTION_APPEND,
    OPTION_PER,
    OPTION_STREAM,
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_TABLE,
    OPTION_PLOT,
    OPTION_QUIET,
    OPTION_SEPARATOR,
    OPTION_DECIMAL,
    OPTION_DATE_FORMAT,
    OPTION_ENCODING,
    OPTION_SKIP,
    OPTION_HEADER,
    OPTION_COMMENTS,
    OPTION_MISSING,
    OPTION_HELP,
    OPTION_COUNT,
    ROLE_COUNT = OPTION_APPEND + 1
} option_id;

typedef struct own_option {
    const char *name;
    const char *argument; /* NULL for a switch; words between bars are the only ones accepted */
    unsigned commands;
    char letter; /* 0 if it has no short form */
    const char *help;
} own_option;

extern const own_option OWN_OPTIONS[OPTION_COUNT];

/* One of the library's options, under the library's name. */
typedef struct setting {
    const char *name, *value;
} setting;

typedef enum output_format { FORMAT_CSV, FORMAT_TSV, FORMAT_JSON, FORMAT_TABLE } output_format;

typedef struct request {
    const command *command;
    const char *given[OPTION_COUNT]; /* NULL if not given; "" for a switch */
    const char **missing;            /* each value of --missing */
    size_t missing_count;
    setting *settings;
    size_t setting_count;
    const char *const *paths;
    size_t path_count;
    file_options files;
    output_format format;
    plot_format plot_format;
} request;

/* Does not return after --help, --version or a mistake. */
request parse_request(int argument_count, char **arguments);

/* The value of one of the library's options, or NULL. */
const char *setting_of(const request *asked, const char *name);

/* A library option's name as it is typed, without the leading dashes. */
char *dashed(const char *name);

/* Whether the option is true or false, so that naming it alone means true. */
bool is_switch(const nf_option_info *option);

#endif
