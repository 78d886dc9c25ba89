/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "option_table.h"
#include "read/layout.h"

/* One of the library's options, under the library's name. */
typedef struct setting {
    const char *name, *value;
} setting;

typedef enum output_format { FORMAT_CSV, FORMAT_TSV, FORMAT_JSON, FORMAT_TABLE } output_format;

static inline bool is_delimited(output_format format) {
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

static inline char separator_in(output_format format) {
    return format == FORMAT_TSV ? '\t' : ',';
}

/* Of a name given to --table, or NULL. The library's notices call the summary of groups "groups".
 */
static inline bool is_summary(const char *table) {
    return table && (same(table, "summary") || same(table, "groups"));
}

typedef struct request {
    const command *command;
    const char *given[OPTION_COUNT]; /* NULL if not given; "" for a switch */
    GPtrArray *missing;              /* each value of --missing, and then NULL */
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

#endif
