/* nf_population_target, with Python functions as its callbacks. The GIL stays held. */
#include "glue.h"

#include <math.h>

typedef struct functions {
    PyObject *mean, *density;
} functions;

/* After an exception, NaN ends the call. */
static double evaluate(PyObject *function, double x) {
    PyObject *answer = PyErr_CheckSignals() == 0 ? PyObject_CallFunction(function, "d", x) : NULL;
    double value = answer ? PyFloat_AsDouble(answer) : NAN;
    Py_XDECREF(answer);
    return PyErr_Occurred() ? NAN : value;
}

static double mean_at(void *context, double x) {
    return evaluate(((functions *)context)->mean, x);
}

static double density_at(void *context, double x) {
    return evaluate(((functions *)context)->density, x);
}

PyObject *glue_population_target(PyObject *module, PyObject *arguments) {
    (void)module;
    functions given;
    PyObject *columns = NULL, *options = NULL;
    if (!PyArg_ParseTuple(arguments, "OOO!O!", &given.mean, &given.density, &PyDict_Type, &columns,
                          &PyDict_Type, &options))
        return NULL;
    glue_call call;
    nf_result *result = NULL;
    bool done = glue_begin(&call, columns, options);
    if (done) {
        nf_population population = {mean_at, density_at, &given};
        call.options.progress = NULL;
        nf_code code = nf_population_target(&population, &call.options, &result, &call.error);
        done = !PyErr_Occurred() && glue_check(code, &call.error);
    }
    glue_end(&call);
    return done ? glue_result(result) : NULL;
}
