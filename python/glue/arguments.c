/* Python dicts as nf_data and nf_options. */
#include "glue.h"

typedef struct column_field {
    const char *name;
    size_t values; /* offsets in nf_data */
    size_t width;  /* 0 if the column cannot be a matrix */
} column_field;

static const column_field COLUMNS[] = {
    {"x", offsetof(nf_data, x), offsetof(nf_data, predictors)},
    {"y", offsetof(nf_data, y), offsetof(nf_data, responses)},
    {"weights", offsetof(nf_data, weights), 0},
    {"trials", offsetof(nf_data, trials), 0},
    {"exposure", offsetof(nf_data, exposure), 0},
    {"cluster", offsetof(nf_data, cluster), 0},
    {"time", offsetof(nf_data, time), 0},
    {"treatment", offsetof(nf_data, treatment), 0},
    {"covariates", offsetof(nf_data, covariates), offsetof(nf_data, covariate_count)},
};

/* Column-major doubles that last as long as the call; a copy only if they are not so already. */
static PyArrayObject *borrow_doubles(glue_call *call, PyObject *value) {
    PyObject *array = PyArray_FROM_OTF(value, NPY_DOUBLE, NPY_ARRAY_IN_FARRAY);
    bool kept = array && PyList_Append(call->arrays, array) == 0;
    Py_XDECREF(array);
    return kept ? (PyArrayObject *)array : NULL;
}

static const column_field *find_column(const char *name) {
    for (size_t i = 0; i < GLUE_COUNT(COLUMNS); i++)
        if (strcmp(COLUMNS[i].name, name) == 0)
            return &COLUMNS[i];
    PyErr_Format(glue_option_error, "there is no column called %s", name);
    return NULL;
}

static bool set_column(glue_call *call, const char *name, PyObject *value, size_t position) {
    const column_field *field = find_column(name);
    PyArrayObject *array = field ? borrow_doubles(call, value) : NULL;
    if (!array)
        return false;
    int dimensions = PyArray_NDIM(array);
    if (dimensions != 1 && (dimensions != 2 || !field->width)) {
        PyErr_Format(glue_data_error, "%s has %d dimensions, and must have one%s", name, dimensions,
                     field->width ? " or two" : "");
        return false;
    }
    size_t rows = (size_t)PyArray_DIM(array, 0);
    size_t width = dimensions == 2 ? (size_t)PyArray_DIM(array, 1) : 1;
    if (position > 0 && rows != call->data.rows) {
        PyErr_Format(glue_data_error, "%s has %zu rows, but x has %zu", name, rows,
                     call->data.rows);
        return false;
    }
    if (width == 0) {
        PyErr_Format(glue_data_error, "%s has no columns", name);
        return false;
    }
    char *data = (char *)&call->data;
    call->data.rows = rows;
    *(const double **)(data + field->values) = PyArray_DATA(array);
    if (field->width)
        *(size_t *)(data + field->width) = width;
    return true;
}

static bool set_option(glue_call *call, const char *name, PyObject *value, size_t position) {
    nf_options *options = &call->options;
    nf_error *error = &call->error;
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
    call->arrays = PyList_New(0);
    return call->arrays && set_each(call, columns, set_column) &&
           set_each(call, options, set_option);
}

void glue_end(glue_call *call) {
    Py_CLEAR(call->arrays);
}
