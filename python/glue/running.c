/* The GIL, signals and errors around a library call. */
#include "glue.h"

PyObject *glue_option_error, *glue_data_error;

static bool interrupted(void *context, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    glue_call *call = context;
    /* The first report comes at once. Waiting for a busy GIL then would slow every short call. */
    if (call->reports++ == 0)
        return false;
    PyEval_RestoreThread(call->thread);
    bool raised = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    call->thread = PyEval_SaveThread();
    return raised;
}

static const char *name_group(void *context, double label) {
    glue_call *call = context;
    if (!call->name_group)
        return NULL;
    PyEval_RestoreThread(call->thread);
    PyObject *name = PyErr_Occurred() ? NULL : PyObject_CallFunction(call->name_group, "d", label);
    const char *text =
        name && PyList_Append(call->arrays, name) == 0 ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    Py_XDECREF(name);
    call->thread = PyEval_SaveThread();
    return text;
}

void glue_suspend(glue_call *call) {
    call->options.name_group = name_group;
    call->options.progress = interrupted;
    call->options.context = call;
    call->reports = 0;
    call->thread = PyEval_SaveThread();
}

bool glue_resume(glue_call *call, nf_code code) {
    PyEval_RestoreThread(call->thread);
    return !PyErr_Occurred() && glue_check(code, &call->error);
}

bool glue_check(nf_code code, const nf_error *error) {
    if (code == NF_OK)
        return true;
    PyObject *kind = code == NF_BAD_OPTION  ? glue_option_error
                     : code == NF_NO_MEMORY ? PyExc_MemoryError
                                            : glue_data_error;
    /* %s, unlike PyErr_SetString, survives a message that was cut inside a character. */
    if (error->row)
        PyErr_Format(kind, "%s (index %zu)", error->message, error->row - 1);
    else
        PyErr_Format(kind, "%s", error->message);
    return false;
}
