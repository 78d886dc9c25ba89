/* Builds an nf_result. Names are string literals; text is copied. */
#ifndef NF_BASE_RESULT_H
#define NF_BASE_RESULT_H

#include "base/run.h"

/* Without options, the columns are in the result's own memory. */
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
/* The cells must point at string literals, or at what nf_keep_text gave. */
nf_code nf_add_texts(nf_run *run, nf_result *result, nf_table *table, const char *name,
                     const char ***values);

/* A copy that lasts as long as the result. */
nf_code nf_keep_text(nf_run *run, nf_result *result, const char *text, const char **kept);

/* Each sets values to what stands for no result: NaN, 0, the status empty, or no text. */
void nf_blank_values(const nf_column *column, size_t begin, size_t end);
void nf_blank_column(const nf_table *table, const nf_column *column);

/* Adds a real column that starts as NaN. */
nf_code nf_add_blank_reals(nf_run *run, nf_result *result, nf_table *table, const char *name,
                           size_t width, double **values);

/* NULL if the table has no such column. */
void *nf_column_values(const nf_table *table, const char *name);

/* A fact replaces an earlier one of its name. */
nf_code nf_add_number(nf_run *run, nf_result *result, const char *name, double number);
nf_code nf_add_text(nf_run *run, nf_result *result, const char *name, const char *text);
nf_code nf_copy_fact(nf_run *run, nf_result *result, const nf_fact *fact);
void nf_drop_fact(nf_result *result, const char *name);

/* Leaves the facts that hold in the other result too. */
void nf_drop_disputed_facts(nf_result *result, const nf_result *other);

nf_code nf_add_notice(nf_run *run, nf_result *result, nf_notice_code code, const char *format, ...)
    NF_PRINTF(4, 5);
void nf_drop_notices(nf_result *result, nf_notice_code code);

/* In a result of groups: how many have a notice with some code, the first one's label, and its
 * text. */
typedef struct nf_notice_count {
    size_t groups;
    double first;
    const char *text;
} nf_notice_count;

/* One for each code. They start at 0. */
nf_notice_count *nf_notice_counts(nf_result *result);

/* Adds the fact "flagged" and, if it is not 0, a notice that counts each flag,
 * in place of earlier ones. */
nf_code nf_add_flag_summary(nf_run *run, nf_result *result, const int32_t *status, size_t count);

#endif
