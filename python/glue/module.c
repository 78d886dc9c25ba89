/* nearfit._core: the library's computations by name. */
#define GLUE_IMPORTS_NUMPY
#include "glue.h"

typedef nf_code (*computation)(const nf_data *, const nf_options *, nf_result **, nf_error *);

static const struct {
    const char *name;
    computation compute;
} COMPUTATIONS[] = {
    {"fit", nf_fit},
    {"loess", nf_loess},
    {"bandwidth", nf_bandwidth},
    {"prediction_weights", nf_prediction_weights},
    {"kernel_constants", nf_kernel_constants},
    {"conditional_error", nf_conditional_error},
    {"simulate", nf_simulate},
    {"rd", nf_rd},
    {"contrast", nf_contrast},
    {"shape", nf_shape},
    {"density", nf_density},
    {"stl", nf_stl},
    {"decompose", nf_decompose},
};

static computation find_computation(const char *name) {
    for (size_t i = 0; i < GLUE_COUNT(COMPUTATIONS); i++)
        if (strcmp(COMPUTATIONS[i].name, name) == 0)
            return COMPUTATIONS[i].compute;
    PyErr_Format(PyExc_LookupError, "there is no computation called %s", name);
    return NULL;
}

static PyObject *answer_of(computation compute, PyObject *columns, PyObject *options) {
    glue_call call;
    nf_result *result = NULL;
    bool done = glue_begin(&call, columns, options);
    if (done) {
        glue_suspend(&call);
        const nf_data *data = call.data.x || call.data.y ? &call.data : NULL;
        done = glue_resume(&call, compute(data, &call.options, &result, &call.error));
    }
    glue_end(&call);
    if (done)
        return glue_result(result);
    nf_result_free(result);
    return NULL;
}

static PyObject *call_by_name(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name = NULL;
    PyObject *columns = NULL, *options = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!O!", &name, &PyDict_Type, &columns, &PyDict_Type,
                          &options))
        return NULL;
    computation compute = find_computation(name);
    return compute ? answer_of(compute, columns, options) : NULL;
}

static PyMethodDef FUNCTIONS[] = {
    {"call", call_by_name, METH_VARARGS, "call(name, columns, options) -> answer"},
    {"population_target", glue_population_target, METH_VARARGS,
     "population_target(mean, density, columns, options) -> answer"},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, .m_name = "nearfit._core", .m_size = -1,
                             .m_methods = FUNCTIONS};

static bool add_error(PyObject *module, const char *name, const char *doc, PyObject **error) {
    *error = PyErr_NewExceptionWithDoc(name, doc, PyExc_ValueError, NULL);
    return *error && PyModule_AddObjectRef(module, strchr(name, '.') + 1, *error) == 0;
}

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = _import_array() == 0 ? PyModule_Create(&MODULE) : NULL;
    bool ready =
        module && PyModule_AddFunctions(module, glue_accumulator_functions) == 0 &&
        PyModule_AddFunctions(module, glue_model_functions) == 0 && glue_add_vocabulary(module) &&
        PyModule_AddStringConstant(module, "version", nf_version()) == 0 &&
        add_error(module, "nearfit.OptionError", "An option, or a pair of them, is not valid.",
                  &glue_option_error) &&
        add_error(module, "nearfit.DataError", "The data cannot be fitted.", &glue_data_error);
#ifdef Py_GIL_DISABLED
    /* The glue's globals are set only here, and Accumulator holds a lock of its own. */
    ready = ready && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#endif
    if (!ready)
        Py_CLEAR(module);
    return module;
}
