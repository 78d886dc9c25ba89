/* nf_accumulator in a capsule. nearfit.Accumulator lets one thread at it at a time.
 * `naming` is a dict that may hold the option name_group. */
#include "glue.h"

#include <stdlib.h>

static const char NAME[] = "nearfit.accumulator";

/* The accumulator keeps its progress callback, so one glue_call serves all its calls. */
typedef struct handle {
    nf_accumulator *accumulator;
    glue_call call;
} handle;

static void free_handle(PyObject *capsule) {
    handle *self = PyCapsule_GetPointer(capsule, NAME);
    nf_accumulator_free(self->accumulator);
    free(self);
}

static int to_handle(PyObject *capsule, void *address) {
    return (*(handle **)address = PyCapsule_GetPointer(capsule, NAME)) != NULL;
}

static bool open_handle(handle *self, PyObject *options, const char *bytes, size_t size) {
    glue_call *call = &self->call;
    bool done = glue_begin(call, NULL, options);
    if (done) {
        glue_suspend(call);
        done = glue_resume(
            call, bytes ? nf_accumulator_load(bytes, size, &call->options, &self->accumulator,
                                              &call->error)
                        : nf_accumulator_new(&call->options, &self->accumulator, &call->error));
    }
    glue_end(call);
    return done;
}

static PyObject *open_accumulator(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *options = NULL;
    const char *bytes = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "O!|y#", &PyDict_Type, &options, &bytes, &size))
        return NULL;
    handle *self = calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(self, NAME, free_handle);
    if (!capsule)
        free(self);
    else if (!open_handle(self, options, bytes, (size_t)size))
        Py_CLEAR(capsule);
    return capsule;
}

static PyObject *add(PyObject *module, PyObject *arguments) {
    (void)module;
    handle *self = NULL;
    PyObject *columns = NULL, *naming = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!O!", to_handle, &self, &PyDict_Type, &columns,
                          &PyDict_Type, &naming))
        return NULL;
    glue_call *call = &self->call;
    bool done = glue_begin(call, columns, naming);
    if (done) {
        glue_suspend(call);
        done = glue_resume(call, nf_accumulator_add(self->accumulator, &call->data, &call->error));
    }
    glue_end(call);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *merge(PyObject *module, PyObject *arguments) {
    (void)module;
    handle *self = NULL, *from = NULL;
    PyObject *given = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O", to_handle, &self, to_handle, &from, &given))
        return NULL;
    PyArrayObject *array = (PyArrayObject *)PyArray_FROM_OTF(given, NPY_DOUBLE, NPY_ARRAY_IN_ARRAY);
    if (!array)
        return NULL;
    nf_list labels = {PyArray_DATA(array), (size_t)PyArray_SIZE(array)};
    glue_suspend(&self->call);
    nf_code code =
        nf_accumulator_merge_as(self->accumulator, from->accumulator, labels, &self->call.error);
    bool done = glue_resume(&self->call, code);
    Py_DECREF(array);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *end_pass(PyObject *module, PyObject *arguments) {
    (void)module;
    handle *self = NULL;
    PyObject *naming = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!", to_handle, &self, &PyDict_Type, &naming))
        return NULL;
    glue_call *call = &self->call;
    bool again = false, done = glue_begin(call, NULL, naming);
    if (done) {
        glue_suspend(call);
        done = glue_resume(call, nf_accumulator_end_pass(self->accumulator, &again, &call->error));
    }
    glue_end(call);
    return done ? PyBool_FromLong(again) : NULL;
}

static PyObject *finish(PyObject *module, PyObject *arguments) {
    (void)module;
    handle *self = NULL;
    PyObject *naming = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!", to_handle, &self, &PyDict_Type, &naming))
        return NULL;
    glue_call *call = &self->call;
    nf_result *result = NULL;
    bool done = glue_begin(call, NULL, naming);
    if (done) {
        glue_suspend(call);
        done = glue_resume(call, nf_accumulator_finish(self->accumulator, &result, &call->error));
    }
    glue_end(call);
    if (done)
        return glue_result(result);
    nf_result_free(result);
    return NULL;
}

static bool save_into(handle *self, void *bytes, size_t *size) {
    glue_suspend(&self->call);
    nf_code code = nf_accumulator_save(self->accumulator, bytes, *size, size, &self->call.error);
    return glue_resume(&self->call, code);
}

static PyObject *save(PyObject *module, PyObject *capsule) {
    (void)module;
    handle *self = NULL;
    size_t size = 0;
    if (!to_handle(capsule, &self) || !save_into(self, NULL, &size))
        return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (bytes && !save_into(self, PyBytes_AsString(bytes), &size))
        Py_CLEAR(bytes);
    return bytes;
}

PyMethodDef glue_accumulator_functions[] = {
    {"accumulator_open", open_accumulator, METH_VARARGS, "A new one, or one from saved bytes."},
    {"accumulator_add", add, METH_VARARGS, NULL},
    {"accumulator_merge", merge, METH_VARARGS, NULL},
    {"accumulator_end_pass", end_pass, METH_VARARGS, NULL},
    {"accumulator_finish", finish, METH_VARARGS, NULL},
    {"accumulator_save", save, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
