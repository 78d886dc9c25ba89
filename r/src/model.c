/* An nf_model behind an external pointer: a handle. It is empty until the model is built, and again
 * once it has been serialised. */
#include "glue.h"

/* R's collector does not see the models' memory, so it is called whenever that has doubled. */
static const double LEAST_BYTES_TO_COLLECT = 512e6;
static double bytes_held, bytes_after_collecting;

/* Roughly: each column as it was given and sorted, and a dozen more for sums and errors. */
static double bytes_of(const nf_data *data) {
    enum { WORKING_COLUMNS = 12, BYTES_PER_MODEL = 1 << 16 };
    size_t columns = WORKING_COLUMNS;
    for (size_t i = 0; nf_data_column_at(data, i).name; i++)
        columns += 2 * nf_data_column_at(data, i).width;
    return BYTES_PER_MODEL + (double)(columns * data->rows * sizeof(double));
}

static void free_model(SEXP handle) {
    nf_model *model = glue_model_of(handle);
    if (!model)
        return;
    bytes_held -= bytes_of(nf_model_data(model));
    if (bytes_held < bytes_after_collecting)
        bytes_after_collecting = bytes_held;
    R_ClearExternalPtr(handle);
    nf_model_free(model);
}

static void collect_if_due(void) {
    if (bytes_held < LEAST_BYTES_TO_COLLECT || bytes_held < 2 * bytes_after_collecting)
        return;
    R_gc();
    bytes_after_collecting = bytes_held;
}

SEXP glue_new_handle(void) {
    return R_MakeExternalPtr(NULL, Rf_install("nf_model"), R_NilValue);
}

nf_model *glue_model_of(SEXP handle) {
    if (TYPEOF(handle) != EXTPTRSXP || R_ExternalPtrTag(handle) != Rf_install("nf_model"))
        Rf_error("this is not the handle of a model");
    return R_ExternalPtrAddr(handle);
}

SEXP glue_is_built(SEXP handle) {
    return Rf_ScalarLogical(glue_model_of(handle) != NULL);
}

nf_code glue_build_model(glue_call *call, SEXP handle) {
    if (glue_model_of(handle))
        Rf_error("this model is built already");
    collect_if_due();
    R_RegisterCFinalizer(handle, free_model);
    nf_model *model = NULL;
    nf_code code = nf_model_new(&call->data, &call->options, &model, &call->result, &call->error);
    R_SetExternalPtrAddr(handle, model);
    bytes_held += model ? bytes_of(nf_model_data(model)) : 0;
    return code;
}
