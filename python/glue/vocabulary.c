/* The library's own lists, so that Python keeps no copies of them. */
#include "glue.h"

static PyObject *column_at(size_t index) {
    const char *name = nf_data_column_at(&(nf_data){0}, index).name;
    return name ? PyUnicode_FromString(name) : NULL;
}

static PyObject *option_at(size_t index) {
    static const char *const UNITS[] = {"", "x", "x_distance", "y", "estimate", "slope"};
    static const char *const COMMANDS[] = {"fit",
                                           "bandwidth",
                                           "prediction_weights",
                                           "rd",
                                           "kernel_constants",
                                           "simulate",
                                           "population_target",
                                           "conditional_error",
                                           "loess",
                                           "predict",
                                           "decompose",
                                           "stl",
                                           "contrast",
                                           "shape",
                                           "density"};
    const nf_option_info *option = nf_option_at(index);
    if (!option)
        return NULL;
    PyObject *commands = PyList_New(0), *words = PyList_New(0);
    for (size_t bit = 0; commands && bit < GLUE_COUNT(COMMANDS); bit++)
        if (option->commands >> bit & 1 &&
            !glue_append(commands, PyUnicode_FromString(COMMANDS[bit])))
            Py_CLEAR(commands);
    for (size_t i = 0; words && option->words && option->words[i]; i++)
        if (!glue_append(words, PyUnicode_FromString(option->words[i])))
            Py_CLEAR(words);
    return Py_BuildValue("sNNs", option->name, commands, words, UNITS[nf_unit_of(option->name)]);
}

static PyObject *conflict_at(size_t index) {
    nf_conflict conflict;
    return nf_conflict_at(index, &conflict)
               ? Py_BuildValue("sss", conflict.setting, conflict.circumstance, conflict.reason)
               : NULL;
}

/* `item_at` gives NULL past the last, with no exception. */
static bool add_list(PyObject *module, const char *name, PyObject *(*item_at)(size_t)) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && glue_append(list, item_at(i));)
        i++;
    bool done = list && !PyErr_Occurred() && PyModule_AddObjectRef(module, name, list) == 0;
    Py_XDECREF(list);
    return done;
}

bool glue_add_vocabulary(PyObject *module) {
    return add_list(module, "columns", column_at) && add_list(module, "options", option_at) &&
           add_list(module, "conflicts", conflict_at);
}
