/* Builds an nf_result. Names are string literals; text is copied. */
#ifndef NF_BASE_RESULT_H
#define NF_BASE_RESULT_H

#include "base/run.h"

nf_code nf_result_new(nf_run *run, const nf_options *options, nf_result **result);

/* The table stays at its address while more are added. */
nf_code nf_add_table(nf_run *run, nf_result *result, const char *name, size_t rows,
                     nf_table **table);

size_t nf_type_size(nf_type type);

/* Each adds an uninitialised column of table->rows × width values. */
nf_code nf_add_column(nf_run *run, nf_result *result, nf_table *table, const char *name,
                      nf_type type, size_t width);
nf_code nf_add_reals(nf_run *run, nf_result *result, nf_table *table, const char *name,
                     size_t width, double **values);
nf_code nf_add_integers(nf_run *run, nf_result *result, nf_table *table, const char *name,
                        size_t width, int32_t **values);
nf_code nf_add_status(nf_run *run, nf_result *result, nf_table *table, size_t width,
                      int32_t **values);
/* The cells must point at string literals. */
nf_code nf_add_texts(nf_run *run, nf_result *result, nf_table *table, const char *name,
                     const char ***values);

/* Sets every value of a real column to NaN. */
void nf_blank_column(const nf_table *table, const nf_column *column);

/* Adds a real column that starts as NaN. */
nf_code nf_add_blank_reals(nf_run *run, nf_result *result, nf_table *table, const char *name,
                           size_t width, double **values);

/* NULL if the table has no such column. */
void *nf_column_values(const nf_table *table, const char *name);

/* A fact replaces an earlier one of its name. */
nf_code nf_add_number(nf_run *run, nf_result *result, const char *name, double number);
nf_code nf_add_text(nf_run *run, nf_result *result, const char *name, const char *text);
void nf_drop_fact(nf_result *result, const char *name);

nf_code nf_add_notice(nf_run *run, nf_result *result, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds the fact "flagged" and, if it is not 0, a notice that counts each flag,
 * in place of earlier ones. */
nf_code nf_add_flag_summary(nf_run *run, nf_result *result, const int32_t *status, size_t count);

#endif
