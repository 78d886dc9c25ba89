/* Converts between Python objects and the library's data, options and results.
 * A function that gives NULL or false has set an exception. */
#ifndef NF_PYTHON_GLUE_H
#define NF_PYTHON_GLUE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL glue_numpy
#ifndef GLUE_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <string.h>

#include "nearfit.h"

#define GLUE_COUNT(array) (sizeof(array) / sizeof *(array))

enum { GLUE_MOST_OPTIONS = 64 };

/* One call into the library. `data` and `options` point into what it keeps alive. */
typedef struct glue_call {
    nf_data data;
    nf_options options;
    nf_error error;
    PyObject *arrays;
    PyObject *name_group; /* the option of that name: a function from a label to text */
    double numbers[GLUE_MOST_OPTIONS];
    PyThreadState *thread;
    size_t reports;
} glue_call;

extern PyObject *glue_option_error, *glue_data_error;

/* Reads two dicts, of columns and of options, passing over values that are None.
 * Either may be NULL. glue_end must follow, whatever the outcome. */
bool glue_begin(glue_call *call, PyObject *columns, PyObject *options);
void glue_end(glue_call *call);

/* Bracket the library call. Between them the GIL is free and Ctrl-C cancels;
 * glue_resume raises the exception for a code that is not NF_OK. */
void glue_suspend(glue_call *call);
bool glue_resume(glue_call *call, nf_code code);

/* Takes over `item`, which may be NULL after a failure. */
static inline bool glue_append(PyObject *list, PyObject *item) {
    bool done = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return done;
}

/* Raises the exception for `code` and `error`, unless it is NF_OK. */
bool glue_check(nf_code code, const nf_error *error);

/* (tables, facts, notices, traits), the last as nearfit._call.Traits lists them. Its arrays share
 * the result's memory and take over freeing it. */
PyObject *glue_result(nf_result *result);

/* A dict of read-only arrays that share the columns' memory and keep `owner` alive. */
PyObject *glue_columns(const nf_data *data, PyObject *owner);

/* Gives the module the library's lists: of columns, options, units and conflicts. */
bool glue_add_vocabulary(PyObject *module);

extern PyMethodDef glue_accumulator_functions[], glue_model_functions[];
PyObject *glue_population_target(PyObject *module, PyObject *arguments);

#endif
