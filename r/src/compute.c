/* The library's computations by name, and their registration with R. */
#include "glue.h"

#include <R_ext/Rdynload.h>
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
    {"rd", nf_rd},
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

static nf_code run(glue_call *call, const char *name, SEXP functions) {
    if (!Rf_isNull(functions)) {
        population asked = {.call = call, .functions = functions};
        return nf_population_target(&(nf_population){mean_at, density_at, &asked}, &call->options,
                                    &call->result, &call->error);
    }
    const nf_data *data = call->data.x ? &call->data : NULL;
    for (size_t i = 0; i < GLUE_COUNT(COMPUTATIONS); i++)
        if (strcmp(COMPUTATIONS[i].name, name) == 0)
            return COMPUTATIONS[i].compute(data, &call->options, &call->result, &call->error);
    Rf_error("there is no computation called %s", name);
}

static SEXP convert_result(void *call) {
    return glue_answer(call);
}

/* `functions` is NULL, except for a population target. */
static SEXP compute(SEXP name, SEXP arguments, SEXP threads, SEXP functions) {
    glue_call call = {0};
    call.kept = PROTECT(Rf_cons(R_NilValue, R_NilValue));
    call.unwind = PROTECT(R_MakeUnwindCont());
    nf_code code = glue_read_arguments(&call, arguments, threads);
    glue_attach(&call);
    if (code == NF_OK)
        code = run(&call, CHAR(Rf_asChar(name)), functions);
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
    {"copy", ROUTINE(glue_copy), 1},
    {"option_table", ROUTINE(glue_option_table), 0},
    {NULL, NULL, 0},
};

attribute_visible void R_init_nearfit(DllInfo *library) {
    R_registerRoutines(library, NULL, ROUTINES, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
}
