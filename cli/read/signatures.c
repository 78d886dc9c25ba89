#define _GNU_SOURCE
#include "read/signatures.h"

#include <glib.h>

/* In a signature, ? stands for any byte and ~ for a zero. */
static bool has_at(span head, size_t offset, const char *signature) {
    if (span_length(head) < offset + strlen(signature))
        return false;
    for (const char *at = head.start + offset; *signature; signature++, at++)
        if (*signature != '?' && *at != (*signature == '~' ? '\0' : *signature))
            return false;
    return true;
}

static bool holds(span head, const char *text) {
    return memmem(head.start, span_length(head), text, strlen(text)) != NULL;
}

/* Before Stata 13: the release, the byte order, and a 1. */
static bool is_old_stata(span head) {
    enum { FIRST_RELEASE = 102, LAST_RELEASE = 115 };
    return (has_at(head, 1, "\1\1") || has_at(head, 1, "\2\1")) && *head.start >= FIRST_RELEASE &&
           *head.start <= LAST_RELEASE;
}

dataset_kind dataset_kind_of(span head) {
    if (has_at(head, 0, "<stata_dta>") || is_old_stata(head))
        return STATA;
    if (has_at(head, 0, "$FL2") || has_at(head, 0, "$FL3"))
        return SPSS;
    /* The 457th character of lines of 80, which end in LF or CRLF. */
    if (has_at(head, 461, "SPSSPORT") || has_at(head, 466, "SPSSPORT"))
        return SPSS_PORTABLE;
    if (has_at(head, 12, "\xC2\xEA\x81\x60\xB3\x14\x11\xCF"))
        return SAS;
    return has_at(head, 0, "HEADER RECORD*******LIB") ? SAS_TRANSPORT : NO_DATASET;
}

typedef struct other_format {
    size_t offset;
    const char *signature;
    const char *within; /* must also be in the head, unless it is NULL */
    const char *what;
    const char *converter; /* a command that takes the path and prints text, or NULL */
} other_format;

/* Without a header, pandas passes on titles and names just as the sheet has them. */
static const char FROM_WORKBOOK[] =
    "python3 -c 'import sys, pandas; pandas.read_excel(sys.argv[1], header=None, dtype=object, "
    "na_filter=False).to_csv(sys.stdout, header=False, index=False)'";
static const char FROM_PARQUET[] = "python3 -c 'import sys; from pyarrow import csv, parquet; "
                                   "csv.write_csv(parquet.read_table(sys.argv[1]), "
                                   "sys.stdout.buffer)'";
static const char FROM_ARROW[] = "python3 -c 'import sys; from pyarrow import csv, feather; "
                                 "csv.write_csv(feather.read_table(sys.argv[1]), "
                                 "sys.stdout.buffer)'";
static const char FROM_RDS[] =
    "Rscript -e 'write.csv(readRDS(commandArgs(TRUE)), row.names = FALSE)'";

static const other_format OTHER_FORMATS[] = {
    {0, "PK\3\4", "xl/work", "an Excel workbook", FROM_WORKBOOK},
    {0, "PK\3\4", "xl/_rels/", "an Excel workbook", FROM_WORKBOOK},
    {0, "PK\3\4", "opendocument.spreadsheet", "an OpenDocument workbook", FROM_WORKBOOK},
    {0, "PK\3\4", "word/", "a Word document", NULL},
    {0, "PK\3\4", ".npy", "a NumPy archive", NULL},
    {0, "PK\3\4", NULL, "a zip archive", "unzip -p"},
    {0, "\xD0\xCF\x11\xE0", NULL, "an Excel workbook or another Office file", FROM_WORKBOOK},
    {0, "PAR1\x15", NULL, "a Parquet file", FROM_PARQUET},
    {0, "ARROW1~~", NULL, "an Arrow or Feather file", FROM_ARROW},
    {0, "\xFD\x37zXZ", NULL, "compressed with xz", "xzcat"},
    {0, "\x28\xB5\x2F\xFD", NULL, "compressed with zstd", "zstdcat"},
    {0, "BZh?1AY&SY", NULL, "compressed with bzip2", "bzcat"},
    {0, "7z\xBC\xAF", NULL, "a 7-Zip archive", NULL},
    {257, "ustar~", NULL, "a tar archive", "tar -xOf"},
    {257, "ustar  ~", NULL, "a tar archive", "tar -xOf"},
    {0, "X\n~~~", NULL, "an R data file", FROM_RDS},
    {0, "RDX?\nX\n", NULL, "an R workspace", NULL},
    {0, "**COMPRESSED** **COMPRESSED**", NULL, "a SAS CPORT file", NULL},
    {0, "\x89HDF\r\n", NULL, "an HDF5 or netCDF file", NULL},
    {0, "CDF\1", NULL, "a netCDF file", NULL},
    {0, "CDF\2", NULL, "a netCDF file", NULL},
    {0, "\x93NUMPY", NULL, "a NumPy array", NULL},
    {0, "\x80?\x95", NULL, "a Python pickle", NULL},
    {0, "MATLAB ?.? MAT-file", NULL, "a MATLAB file", NULL},
    {0, "SQLite format 3~", NULL, "an SQLite database", NULL},
    {0, "%PDF-?.?", NULL, "a PDF document", NULL},
    {0, "\x89PNG", NULL, "a PNG picture", NULL},
    {0, "\xFF\xD8\xFF", NULL, "a JPEG picture", NULL},
};

static void add_shell_word(GString *line, const char *word) {
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= g_ascii_isalnum(*at) || strchr("-_./,=:@%+", *at);
    char *quoted = g_shell_quote(word);
    g_string_append_c(line, ' ');
    g_string_append(line, is_plain ? word : quoted);
    g_free(quoted);
}

static const char *piped_command(const char *converter, const char *path, char *const *arguments) {
    GString *line = g_string_new(converter);
    add_shell_word(line, same(path, "-") ? "FILE" : path);
    g_string_append(line, " |");
    /* The path lies within an argument: it is the whole of one, or the end of --at @FILE. */
    for (char *const *word = arguments; word && *word; word++) {
        bool ends_in_path = strchr(*word, '\0') == strchr(path, '\0');
        add_shell_word(line, ends_in_path ? formatted("%.*s-", (int)(path - *word), *word) : *word);
    }
    return line->str;
}

void refuse_other_formats(span head, const char *path, const char *name, char *const *arguments) {
    for (size_t i = 0; i < G_N_ELEMENTS(OTHER_FORMATS); i++) {
        const other_format *format = &OTHER_FORMATS[i];
        if (!has_at(head, format->offset, format->signature) ||
            (format->within && !holds(head, format->within)))
            continue;
        if (!format->converter)
            stop(BAD_DATA, "%s is %s, which nearfit cannot read; export the table as CSV", name,
                 format->what);
        stop(BAD_DATA, "%s is %s; export the table as CSV, or pipe it in: %s", name, format->what,
             piped_command(format->converter, path, arguments));
    }
}
