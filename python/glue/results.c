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
        PyObject *text = i && texts[i] == texts[i - 1]
                             ? Py_NewRef(PyList_GetItem(list, (Py_ssize_t)i - 1))
                             : PyUnicode_FromFormat("%s", texts[i]);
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

static PyObject *shared_array(const void *values, size_t rows, size_t width, int type, int flags,
                              PyObject *owner) {
    npy_intp shape[] = {(npy_intp)rows, (npy_intp)width};
    PyObject *array = PyArray_New(&PyArray_Type, width == 1 ? 1 : 2, shape, type, NULL,
                                  (void *)values, 0, flags, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) != 0)
        Py_CLEAR(array);
    return array;
}

static PyObject *column_array(const nf_column *column, size_t rows, PyObject *owner) {
    if (column->type == NF_TEXT)
        return text_array(column, rows);
    return shared_array(column->values, rows, column->width,
                        column->type == NF_REAL ? NPY_DOUBLE : NPY_INT32, NPY_ARRAY_FARRAY, owner);
}

PyObject *glue_columns(const nf_data *data, PyObject *owner) {
    PyObject *dict = PyDict_New();
    nf_data_column column;
    for (size_t i = 0; dict && (column = nf_data_column_at(data, i)).name; i++)
        if (column.values && !put(dict, column.name,
                                  shared_array(column.values, data->rows, column.width, NPY_DOUBLE,
                                               NPY_ARRAY_FARRAY_RO, owner)))
            Py_CLEAR(dict);
    return dict;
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

static bool put_unit(PyObject *units, const char *name, nf_unit unit) {
    return (unit != NF_UNIT_X && unit != NF_UNIT_X_DISTANCE) ||
           put(units, name, PyBool_FromLong(unit == NF_UNIT_X));
}

/* For the columns and facts in the units of x: whether each is a place, and not a distance. */
static PyObject *units_of_x(const nf_result *result) {
    PyObject *units = PyDict_New();
    bool done = units;
    for (const nf_table *table = result->tables; table < result->tables + result->table_count;
         table++)
        for (size_t i = 0; done && i < table->column_count; i++)
            done = put_unit(units, table->columns[i].name, table->columns[i].unit);
    for (size_t i = 0; done && i < result->fact_count; i++)
        done = put_unit(units, result->facts[i].name, result->facts[i].unit);
    if (!done)
        Py_CLEAR(units);
    return units;
}

static PyObject *traits(const nf_result *result) {
    PyObject *codes = PyList_New(0), *following = PyList_New(0);
    for (size_t i = 0; codes && i < result->notice_count; i++)
        if (!glue_append(codes, PyUnicode_FromString(nf_notice_name((int)result->notice_codes[i]))))
            Py_CLEAR(codes);
    for (size_t i = 0; codes && following && i < result->table_count; i++)
        if (result->tables[i].follows_input &&
            !glue_append(following, PyUnicode_FromString(result->tables[i].name)))
            Py_CLEAR(following);
    return Py_BuildValue("NNN", codes, following, codes && following ? units_of_x(result) : NULL);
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
    PyObject *answer =
        Py_BuildValue("NNNN", tables, facts, notices, notices ? traits(result) : NULL);
    Py_DECREF(owner);
    return answer;
}
