/* Between R's values and the library's. Nothing here knows an option or a result by name. */
#ifndef NEARFIT_R_GLUE_H
#define NEARFIT_R_GLUE_H

#define R_NO_REMAP
#include <Rinternals.h>

#include <R_ext/Rdynload.h>

/* Not in quotes, which could find a link that was checked out as text: see Makevars. */
#include <nearfit.h>

#define GLUE_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct glue_call {
    nf_data data;
    nf_options options;
    nf_error error;
    nf_result *result;
    SEXP kept;       /* a protected pairlist of the vectors that the library reads or fills */
    SEXP unwind;     /* where an interrupt or an error of R's was going */
    SEXP name_group; /* NULL, or a function from the code of a group to its name in UTF-8 */
    bool with_units; /* tables and facts get the attribute "units" */
    bool jumped;
} glue_call;

/* arguments.c */

/* TRUE if R has nothing to convert: no class, no dimensions and no text in a column. */
SEXP glue_are_plain(SEXP arguments);
SEXP glue_column_names(void);

/* R's NULL if the list has no item of that name. */
SEXP glue_item(SEXP list, const char *name);

/* Sorts a named list into columns and options. NULL entries are not given. */
nf_code glue_read_arguments(glue_call *call, SEXP arguments, SEXP threads);

/* guard.c */

/* Runs R code from inside the library. If R leaves it by a long jump, the jump is held back until
 * the library has returned: this call and all later ones give NULL, and `jumped` is set. */
SEXP glue_guard(glue_call *call, SEXP (*body)(void *), void *argument);

/* Sets the callbacks by which the library hears of interrupts, fills R's own vectors and names
 * groups. */
void glue_attach(glue_call *call);

SEXP glue_keep(glue_call *call, SEXP vector);

/* model.c */

SEXP glue_new_handle(void);
SEXP glue_is_built(SEXP handle);

/* NULL if it is not built. */
nf_model *glue_model_of(SEXP handle);

/* Fits the call's data, and leaves the model to the handle. */
nf_code glue_build_model(glue_call *call, SEXP handle);

/* results.c */

/* A list of the tables as data frames, then `facts`, `notices` and `notice_codes`. */
SEXP glue_answer(glue_call *call);

/* A list of class "failure": the `kind`, the `cause`, and the message `before` and `after` the
 * place where it cites a `row`. */
SEXP glue_failure(nf_code code, const nf_error *error);

/* vectors.c */

/* Asks for huge pages under values that are yet to be written, and returns them. */
void *glue_in_huge_pages(void *values, size_t bytes);

/* The same value, sharing no vector with this one. Long columns that the model of `handle` has are
 * not copied again, but viewed there. The handle may be NULL. */
SEXP glue_copy(SEXP value, SEXP handle);
void glue_register_views(DllInfo *library);

/* vocabulary.c */

/* For each form of each option: its name, the computations that take it, its words and its help. */
SEXP glue_option_table(void);

/* As a CHARSXP. */
SEXP glue_unit_name(nf_unit unit);
SEXP glue_units_of(SEXP names);
const char *glue_cause_name(nf_cause cause);

#endif
