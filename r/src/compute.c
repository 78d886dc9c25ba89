/* The library's computations by name, and their registration with R. */
#include "glue.h"

#include <R_ext/Visibility.h>
#include <math.h>
#include <string.h>

typedef nf_code (*computation)(const nf_data *, const nf_options *, nf_result **, nf_error *);

static const struct {
    const char *name;
    computation compute;
} COMPUTATIONS[] = {
    {"fit", nf_fit},
    {"bandwidth", nf_bandwidth},
    {"weights", nf_prediction_weights},
    {"contrast", nf_contrast},
    {"shape", nf_shape},
    {"density", nf_density},
    {"rd", nf_rd},
    {"decompose", nf_decompose},
    {"stl", nf_stl},
    {"kernel", nf_kernel_constants},
    {"conditional_error", nf_conditional_error},
    {"simulate", nf_simulate},
};

typedef struct population {
    glue_call *call;
    SEXP functions; /* the mean and the density */
    int which;
    double x;
} population;

static SEXP apply_function(void *context) {
    const population *asked = context;
    SEXP x = PROTECT(Rf_ScalarReal(asked->x));
    SEXP expression = PROTECT(Rf_lang2(VECTOR_ELT(asked->functions, asked->which), x));
    SEXP value = PROTECT(Rf_eval(expression, R_BaseEnv));
    if (!Rf_isNumeric(value) || XLENGTH(value) != 1)
        Rf_errorcall(R_NilValue, "%s must give one number", asked->which ? "density" : "mean");
    value = Rf_coerceVector(value, REALSXP);
    UNPROTECT(3);
    return value;
}

/* After an error in R, NaN ends the call. */
static double evaluate(population *asked, int which, double x) {
    asked->which = which;
    asked->x = x;
    SEXP value = glue_guard(asked->call, apply_function, asked);
    return value ? REAL_ELT(value, 0) : NAN;
}

static double mean_at(void *context, double x) {
    return evaluate(context, 0, x);
}

static double density_at(void *context, double x) {
    return evaluate(context, 1, x);
}

/* With a handle, "fit" builds the model if that pays, and "model" in any case. */
static nf_code run_with_model(glue_call *call, const char *name, SEXP handle) {
    if (strcmp(name, "predict") == 0)
        return nf_model_predict(glue_model_of(handle), &call->options, &call->result, &call->error);
    if (strcmp(name, "model") == 0 || nf_model_pays(&call->data, &call->options))
        return glue_build_model(call, handle);
    return nf_fit(&call->data, &call->options, &call->result, &call->error);
}

static nf_code run(glue_call *call, const char *name, SEXP context) {
    SEXP handle = glue_item(context, "handle"), functions = glue_item(context, "functions");
    if (!Rf_isNull(handle))
        return run_with_model(call, name, handle);
    if (!Rf_isNull(functions)) {
        population asked = {.call = call, .functions = functions};
        return nf_population_target(&(nf_population){mean_at, density_at, &asked}, &call->options,
                                    &call->result, &call->error);
    }
    const nf_data *data = call->data.x || call->data.y ? &call->data : NULL;
    for (size_t i = 0; i < GLUE_COUNT(COMPUTATIONS); i++)
        if (strcmp(COMPUTATIONS[i].name, name) == 0)
            return COMPUTATIONS[i].compute(data, &call->options, &call->result, &call->error);
    Rf_error("there is no computation called %s", name);
}

static SEXP convert_result(void *call) {
    return glue_answer(call);
}

/* `context` is NULL, or a list of any of a model's `handle`, the `functions` of a population, the
 * function `name_group`, `with_units` and `correlations`. */
static SEXP compute(SEXP name, SEXP arguments, SEXP threads, SEXP context) {
    glue_call call = {.name_group = glue_item(context, "name_group"),
                      .with_units = Rf_asLogical(glue_item(context, "with_units")) == TRUE};
    call.kept = PROTECT(Rf_cons(R_NilValue, R_NilValue));
    call.unwind = PROTECT(R_MakeUnwindCont());
    nf_code code = glue_read_arguments(&call, arguments, threads);
    call.options.correlations = Rf_asLogical(glue_item(context, "correlations")) == TRUE;
    glue_attach(&call);
    if (code == NF_OK)
        code = run(&call, CHAR(Rf_asChar(name)), context);
    SEXP answer = code == NF_OK ? glue_guard(&call, convert_result, &call) : NULL;
    nf_result_free(call.result);
    if (call.jumped)
        R_ContinueUnwind(call.unwind);
    UNPROTECT(2);
    return answer ? answer : glue_failure(code, &call.error);
}

/* A cast through this type is the one that compilers accept between function pointers. */
#define ROUTINE(function) (DL_FUNC)(void (*)(void))(function)

static const R_CallMethodDef ROUTINES[] = {
    {"compute", ROUTINE(compute), 4},
    {"are_plain", ROUTINE(glue_are_plain), 1},
    {"column_names", ROUTINE(glue_column_names), 0},
    {"copy", ROUTINE(glue_copy), 2},
    {"is_built", ROUTINE(glue_is_built), 1},
    {"new_handle", ROUTINE(glue_new_handle), 0},
    {"option_table", ROUTINE(glue_option_table), 0},
    {"units_of", ROUTINE(glue_units_of), 1},
    {NULL, NULL, 0},
};

attribute_visible void R_init_nearfit(DllInfo *library) {
    R_registerRoutines(library, NULL, ROUTINES, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
    glue_register_views(library);
}
