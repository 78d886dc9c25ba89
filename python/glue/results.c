/* An nf_result as dicts of NumPy arrays. */
#include "glue.h"

static void free_result(PyObject *owner) {
    nf_result_free(PyCapsule_GetPointer(owner, NULL));
}

/* Takes over `value`, which may be NULL after a failure. */
static bool put(PyObject *dict, const char *name, PyObject *value) {
    bool done = value && PyDict_SetItemString(dict, name, value) == 0;
    Py_XDECREF(value);
    return done;
}

static PyObject *text_list(const char *const *texts, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *text = PyUnicode_FromFormat("%s", texts[i]);
        if (!text || PyList_SetItem(list, (Py_ssize_t)i, text) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *text_array(const nf_column *column, size_t rows) {
    PyObject *list = text_list((const char *const *)column->values, rows);
    PyObject *array = list ? PyArray_FROM_OT(list, NPY_OBJECT) : NULL;
    Py_XDECREF(list);
    return array;
}

static PyObject *column_array(const nf_column *column, size_t rows, PyObject *owner) {
    if (column->type == NF_TEXT)
        return text_array(column, rows);
    npy_intp shape[] = {(npy_intp)rows, (npy_intp)column->width};
    PyObject *array = PyArray_New(&PyArray_Type, column->width == 1 ? 1 : 2, shape,
                                  column->type == NF_REAL ? NPY_DOUBLE : NPY_INT32, NULL,
                                  column->values, 0, NPY_ARRAY_FARRAY, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) != 0)
        Py_CLEAR(array);
    return array;
}

static PyObject *table_dict(const nf_table *table, PyObject *owner) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < table->column_count; i++) {
        const nf_column *column = &table->columns[i];
        if (!put(dict, column->name, column_array(column, table->rows, owner)))
            Py_CLEAR(dict);
    }
    return dict;
}

static PyObject *tables_dict(const nf_result *result, PyObject *owner) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < result->table_count; i++)
        if (!put(dict, result->tables[i].name, table_dict(&result->tables[i], owner)))
            Py_CLEAR(dict);
    return dict;
}

static PyObject *facts_dict(const nf_result *result) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < result->fact_count; i++) {
        const nf_fact *fact = &result->facts[i];
        if (!put(dict, fact->name,
                 fact->text ? PyUnicode_FromString(fact->text) : PyFloat_FromDouble(fact->number)))
            Py_CLEAR(dict);
    }
    return dict;
}

PyObject *glue_result(nf_result *result) {
    PyObject *owner = PyCapsule_New(result, NULL, free_result);
    if (!owner) {
        nf_result_free(result);
        return NULL;
    }
    PyObject *tables = tables_dict(result, owner);
    PyObject *facts = tables ? facts_dict(result) : NULL;
    PyObject *notices = facts ? text_list(result->notices, result->notice_count) : NULL;
    Py_DECREF(owner);
    return Py_BuildValue("NNN", tables, facts, notices);
}
