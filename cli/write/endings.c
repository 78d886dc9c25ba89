#include "write/endings.h"

bool has_ending(const char *path, const char *const *endings) {
    const char *point = path ? strrchr(path, '.') : NULL;
    return point && is_one_of(span_of(point + 1), endings);
}

void check_output_name(const char *path) {
    static const char *const PICTURES[] = {"png", "svg",  "pdf", "jpg",  "jpeg", "gif",
                                           "tif", "tiff", "eps", "webp", NULL};
    static const char *const PACKED[] = {"gz",  "bz2", "xz",  "zst", "lz4",
                                         "zip", "7z",  "tar", "tgz", NULL};
    static const char *const OTHERS[] = {
        "xlsx",  "xls",   "xlsm",   "xlsb",  "ods",  "numbers", "parquet", "pq",     "feather",
        "arrow", "ipc",   "orc",    "avro",  "dta",  "sav",     "zsav",    "por",    "sas7bdat",
        "xpt",   "rds",   "rda",    "rdata", "fst",  "npy",     "npz",     "pkl",    "pickle",
        "mat",   "h5",    "hdf5",   "nc",    "db",   "sqlite",  "sqlite3", "duckdb", "dbf",
        "doc",   "docx",  "odt",    "rtf",   "html", "htm",     "xml",     "tex",    "yaml",
        "yml",   "jsonl", "ndjson", NULL};
    if (has_ending(path, PICTURES))
        stop(BAD_USAGE, "-o writes the table; for a picture, give --plot with a name that ends in "
                        ".png, .svg or .pdf");
    if (has_ending(path, PACKED))
        stop(BAD_USAGE,
             "-o %s: nearfit does not compress; leave out -o and pipe the table to a program that "
             "does",
             path);
    if (has_ending(path, OTHERS))
        stop(BAD_USAGE,
             "-o %s: nearfit cannot write %s files; give a name that ends in .csv, .tsv or .json",
             path, strrchr(path, '.'));
}
