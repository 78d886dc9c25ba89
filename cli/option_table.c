#include "option_table.h"

#include "support/text.h"

enum { FOR_CURVES = NF_FOR_FIT | NF_FOR_BANDWIDTH | FOR_TESTS };

const own_option OWN_OPTIONS[OPTION_COUNT] = {
    [OPTION_X] = {"x", "COLUMNS", FOR_FILES, 'x',
                  "the predictor, or several; by default the first column", FIELD_AXIS},
    [OPTION_Y] = {"y", "COLUMNS", FOR_RESPONSES, 'y',
                  .help = "the response, or several; by default the next column"},
    [OPTION_WEIGHTS] = {"weights", "COLUMN", FOR_FILES, 0, .help = "the rows' prior weights"},
    [OPTION_TRIALS] = {"trials", "COLUMN", FOR_CURVES, 0,
                       .help = "binomial: y counts successes in these"},
    [OPTION_EXPOSURE] = {"exposure", "COLUMN", FOR_CURVES, 0,
                         .help = "poisson: y counts events in this"},
    [OPTION_CLUSTER] = {"cluster", "COLUMNS", FOR_RESPONSES & ~NF_FOR_DECOMPOSE, 0,
                        "labels of rows whose errors may be correlated, in one or two ways",
                        FIELD_LABEL},
    [OPTION_TIME] = {"time", "COLUMN", FOR_CURVES | NF_FOR_RD, 0,
                     "the serial order, when it is not x", FIELD_AXIS},
    [OPTION_TREATMENT] = {"treatment", "COLUMN", NF_FOR_RD, 0, .help = "makes the design fuzzy"},
    [OPTION_COVARIATES] = {"covariates", "COLUMNS", NF_FOR_FIT | NF_FOR_RD | FOR_TESTS, 0,
                           .help = "to adjust for; one of text is a factor"},
    [OPTION_BALANCE] = {"balance", "COLUMNS", NF_FOR_RD, 0,
                        .help = "test that these do not jump at the cutoff"},
    [OPTION_ABSORB] = {"absorb", "COLUMNS", NF_FOR_FIT | NF_FOR_RD | FOR_TESTS, 0,
                       "labels of fixed effects", FIELD_LABEL},
    [OPTION_BY] = {"by", "COLUMNS", FOR_FILES, 0, "labels of groups, each with a curve of its own",
                   FIELD_LABEL},
    [OPTION_APPEND] =
        {"append", NULL, NF_FOR_FIT | NF_FOR_DENSITY, 0,
         "write the input's own columns, then each row's estimate, and a fit's residual",
         FIELD_TEXT},
    [OPTION_PER] = {"per", "UNIT", NF_FOR_SHAPE | NF_FOR_FIT | NF_FOR_DECOMPOSE | NF_FOR_DENSITY, 0,
                    .help = "the time that a derivative or a density is per, such as year or "
                            "10min; by default day"},
    [OPTION_STREAM] = {"stream", NULL, NF_FOR_FIT, 0,
                       .help = "use bounded memory, however long the input"},
    [OPTION_OUTPUT] = {"output", "FILE", FOR_ALL, 'o', .help = "write there, whole or not at all"},
    [OPTION_FORMAT] = {"format", "csv|tsv|json|table", FOR_ALL, 0,
                       .help = "by default table on a terminal, as -o FILE ends, and else csv"},
    [OPTION_TABLE] = {"table", "NAME", FOR_ALL, 0,
                      .help = "write another table of the result, or summary"},
    [OPTION_PLOT] = {"plot", "FILE", FOR_ALL, 0,
                     .help = "draw a picture in FILE.png, .svg or .pdf"},
    [OPTION_QUIET] = {"quiet", NULL, FOR_ALL, 'q',
                      .help = "leave out the summary and the progress bar"},
    [OPTION_SEPARATOR] = {"separator", "CHARACTER", FOR_FILES, 0,
                          .help = "between cells; also comma, semicolon, tab or space"},
    [OPTION_DECIMAL] = {"decimal", "point|comma", FOR_FILES, 0, .help = "the decimal mark"},
    [OPTION_DATE_FORMAT] =
        {"date-format", "FORMAT", FOR_FILES, 0,
         .help = "as for strptime, such as %d/%m/%Y; serial for spreadsheet days; or none"},
    [OPTION_ENCODING] = {"encoding", "NAME", FOR_FILES, 0,
                         .help = "if not UTF-8, such as windows-1252"},
    [OPTION_SKIP] = {"skip", "LINES", FOR_FILES, 0, .help = "ignore this many lines at the top"},
    [OPTION_HEADER] = {"header", "yes|no", FOR_FILES, 0,
                       .help = "whether the first row holds names"},
    [OPTION_COMMENTS] = {"comments", "yes|no", FOR_FILES, 0,
                         .help = "whether lines that start with # are skipped; by default yes"},
    [OPTION_MISSING] =
        {"missing", "TEXT", FOR_FILES, 0,
         .help = "also marks a missing value, such as -999; may be repeated; none if -999 is data"},
    [OPTION_HELP] = {"help", NULL, FOR_ALL, 'h', .help = "show this help"},
};

char *dashed(const char *name) {
    return g_strdelimit(g_strdup(name), "_", '-');
}

bool is_switch(const nf_option_info *option) {
    return option->words && (same(option->words[0], "false") || same(option->words[0], "true"));
}
