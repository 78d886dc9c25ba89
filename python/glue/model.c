/* Fits, and nf_model in a capsule. */
#include "glue.h"

static const char NAME[] = "nearfit.model";

static void free_model(PyObject *capsule) {
    nf_model_free(PyCapsule_GetPointer(capsule, NAME));
}

/* Each of these takes over the result, and the first the model too. */
static PyObject *with_model(nf_result *result, nf_model *model) {
    PyObject *answer = glue_result(result);
    PyObject *capsule = answer ? PyCapsule_New(model, NAME, free_model) : NULL;
    if (!capsule)
        nf_model_free(model);
    return Py_BuildValue("NNN", answer, capsule,
                         capsule ? glue_columns(nf_model_data(model), capsule) : NULL);
}

static PyObject *with_checksum(nf_result *result, uint64_t checksum) {
    return Py_BuildValue("NOK", glue_result(result), Py_None, (unsigned long long)checksum);
}

static PyObject *fit(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *columns = NULL, *options = NULL;
    int keeps = 0;
    if (!PyArg_ParseTuple(arguments, "O!O!|p", &PyDict_Type, &columns, &PyDict_Type, &options,
                          &keeps))
        return NULL;
    glue_call call;
    nf_result *result = NULL;
    nf_model *model = NULL;
    uint64_t checksum = 0;
    bool done = glue_begin(&call, columns, options);
    if (done) {
        keeps = keeps || nf_model_pays(&call.data, &call.options);
        call.options.checksum = keeps ? NULL : &checksum;
        glue_suspend(&call);
        done = glue_resume(
            &call, keeps ? nf_model_new(&call.data, &call.options, &model, &result, &call.error)
                         : nf_fit(&call.data, &call.options, &result, &call.error));
    }
    glue_end(&call);
    if (done)
        return keeps ? with_model(result, model) : with_checksum(result, checksum);
    nf_result_free(result);
    nf_model_free(model);
    return NULL;
}

static PyObject *predict(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL, *options = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!", &capsule, &PyDict_Type, &options))
        return NULL;
    const nf_model *model = PyCapsule_GetPointer(capsule, NAME);
    if (!model)
        return NULL;
    glue_call call;
    nf_result *result = NULL;
    bool done = glue_begin(&call, NULL, options);
    if (done) {
        glue_suspend(&call);
        done = glue_resume(&call, nf_model_predict(model, &call.options, &result, &call.error));
    }
    glue_end(&call);
    if (done)
        return glue_result(result);
    nf_result_free(result);
    return NULL;
}

static PyObject *checksum_of(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *columns = NULL;
    if (!PyArg_ParseTuple(arguments, "O!", &PyDict_Type, &columns))
        return NULL;
    glue_call call;
    PyObject *checksum = glue_begin(&call, columns, NULL)
                             ? PyLong_FromUnsignedLongLong(nf_checksum(&call.data))
                             : NULL;
    glue_end(&call);
    return checksum;
}

PyMethodDef glue_model_functions[] = {
    {"fit", fit, METH_VARARGS,
     "fit(columns, options, keep=False) -> answer, model, its columns; or answer, None, checksum"},
    {"predict", predict, METH_VARARGS, "predict(model, options) -> answer"},
    {"checksum", checksum_of, METH_VARARGS, "checksum(columns) -> int"},
    {NULL, NULL, 0, NULL},
};
