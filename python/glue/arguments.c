/* Python dicts as nf_data and nf_options. */
#include "glue.h"

/* Column-major doubles that last as long as the call; a copy only if they are not so already. */
static PyArrayObject *borrow_doubles(glue_call *call, PyObject *value) {
    PyObject *array = PyArray_FROM_OTF(value, NPY_DOUBLE, NPY_ARRAY_IN_FARRAY);
    bool kept = array && PyList_Append(call->arrays, array) == 0;
    Py_XDECREF(array);
    return kept ? (PyArrayObject *)array : NULL;
}

static bool set_column(glue_call *call, const char *name, PyObject *value, size_t position) {
    PyArrayObject *array = borrow_doubles(call, value);
    if (!array)
        return false;
    int dimensions = PyArray_NDIM(array);
    if (dimensions != 1 && dimensions != 2) {
        PyErr_Format(glue_data_error, "%s has %d dimensions, and must have one or two", name,
                     dimensions);
        return false;
    }
    size_t rows = (size_t)PyArray_DIM(array, 0);
    size_t width = dimensions == 2 ? (size_t)PyArray_DIM(array, 1) : 1;
    if (position > 0 && rows != call->data.rows) {
        PyErr_Format(glue_data_error, "%s has %zu rows, but x has %zu", name, rows,
                     call->data.rows);
        return false;
    }
    call->data.rows = rows;
    return glue_check(nf_set_column(&call->data, name, PyArray_DATA(array), width, &call->error),
                      &call->error);
}

/* A tuple of text, one for each covariate. */
static bool name_covariates(glue_call *call, PyObject *names) {
    Py_ssize_t count = PyTuple_Size(names);
    PyObject *room =
        count < 0 ? NULL : PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(char *));
    if (!glue_append(call->arrays, room) || PyList_Append(call->arrays, names) != 0)
        return false;
    const char **texts = (const char **)PyByteArray_AsString(room);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!(texts[i] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(names, i), NULL)))
            return false;
    call->data.covariate_names = (size_t)count == call->data.covariate_count ? texts : NULL;
    return true;
}

static bool set_option(glue_call *call, const char *name, PyObject *value, size_t position) {
    nf_options *options = &call->options;
    nf_error *error = &call->error;
    if (strcmp(name, "name_group") == 0) {
        call->name_group = value;
        return PyList_Append(call->arrays, value) == 0;
    }
    if (strcmp(name, "covariate_names") == 0)
        return name_covariates(call, value);
    if (PyBool_Check(value))
        return glue_check(nf_set_text(options, name, value == Py_True ? "true" : "false", error),
                          error);
    if (PyUnicode_Check(value)) {
        const char *text = NULL;
        return PyArg_Parse(value, "s", &text) &&
               glue_check(nf_set_text(options, name, text, error), error);
    }
    if ((PyFloat_Check(value) || PyLong_Check(value)) && position < GLUE_MOST_OPTIONS) {
        double *number = &call->numbers[position];
        *number = PyFloat_AsDouble(value);
        return !PyErr_Occurred() &&
               glue_check(nf_set_numbers(options, name, number, 1, error), error);
    }
    PyArrayObject *array = borrow_doubles(call, value);
    return array && glue_check(nf_set_numbers(options, name, PyArray_DATA(array),
                                              (size_t)PyArray_SIZE(array), error),
                               error);
}

typedef bool (*item_setter)(glue_call *call, const char *name, PyObject *value, size_t position);

static bool set_each(glue_call *call, PyObject *dict, item_setter set) {
    PyObject *key = NULL, *value = NULL;
    Py_ssize_t cursor = 0;
    size_t position = 0;
    while (dict && PyDict_Next(dict, &cursor, &key, &value)) {
        if (value == Py_None)
            continue;
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        if (!name || !set(call, name, value, position++))
            return false;
    }
    return true;
}

bool glue_begin(glue_call *call, PyObject *columns, PyObject *options) {
    call->data = (nf_data){0};
    call->options = nf_default_options();
    call->name_group = NULL;
    call->arrays = PyList_New(0);
    return call->arrays && set_each(call, columns, set_column) &&
           set_each(call, options, set_option);
}

void glue_end(glue_call *call) {
    call->name_group = NULL;
    Py_CLEAR(call->arrays);
}
