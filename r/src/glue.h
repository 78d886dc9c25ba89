/* Between R's values and the library's. Nothing here knows an option or a result by name. */
#ifndef NEARFIT_R_GLUE_H
#define NEARFIT_R_GLUE_H

#define R_NO_REMAP
#include <Rinternals.h>

#include "nearfit.h"

#define GLUE_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct glue_call {
    nf_data data;
    nf_options options;
    nf_error error;
    nf_result *result;
    SEXP kept;   /* a protected pairlist of the vectors that the library reads or fills */
    SEXP unwind; /* where an interrupt or an error of R's was going */
    bool jumped;
} glue_call;

/* arguments.c */

/* TRUE if R has nothing to convert: no class, no dimensions and no text in a column. */
SEXP glue_are_plain(SEXP arguments);
SEXP glue_column_names(void);
SEXP glue_option_table(void);

/* Sorts a named list into columns and options. NULL entries are not given. */
nf_code glue_read_arguments(glue_call *call, SEXP arguments, SEXP threads);

/* guard.c */

/* Runs R code from inside the library. If R leaves it by a long jump, the jump is held back until
 * the library has returned: this call and all later ones give NULL, and `jumped` is set. */
SEXP glue_guard(glue_call *call, SEXP (*body)(void *), void *argument);

/* Sets the callbacks by which the library hears of interrupts and fills R's own vectors. */
void glue_attach(glue_call *call);

SEXP glue_keep(glue_call *call, SEXP vector);

/* results.c */

/* A list of the tables as data frames, then `facts` and `notices`. */
SEXP glue_answer(glue_call *call);

/* A list of `message`, `row` and `kind`, of class "failure". */
SEXP glue_failure(nf_code code, const nf_error *error);

/* vectors.c */

/* Asks for huge pages under values that are yet to be written, and returns them. */
void *glue_in_huge_pages(void *values, size_t bytes);

/* A list that shares no vector with this one. */
SEXP glue_copy(SEXP list);

#endif
