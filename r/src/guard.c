/* The library's calls back into R, none of which may jump through it. */
#include "glue.h"

#include <setjmp.h>

static void hold_back(void *landing, Rboolean jumping) {
    if (jumping)
        longjmp(*(jmp_buf *)landing, 1);
}

SEXP glue_guard(glue_call *call, SEXP (*body)(void *), void *argument) {
    jmp_buf landing;
    if (call->jumped)
        return NULL;
    if (setjmp(landing)) {
        call->jumped = true;
        return NULL;
    }
    return R_UnwindProtect(body, argument, hold_back, &landing, call->unwind);
}

SEXP glue_keep(glue_call *call, SEXP vector) {
    SETCDR(call->kept, Rf_cons(vector, CDR(call->kept)));
    return vector;
}

static SEXP check_interrupt(void *unused) {
    (void)unused;
    R_CheckUserInterrupt();
    return R_NilValue;
}

static bool interrupted(void *call, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return !glue_guard(call, check_interrupt, NULL);
}

typedef struct column_request {
    glue_call *call;
    SEXPTYPE type;
    size_t count;
} column_request;

static SEXP new_vector(void *context) {
    const column_request *request = context;
    return glue_keep(request->call, Rf_allocVector(request->type, (R_xlen_t)request->count));
}

static void *allocate_column(void *call, nf_type type, size_t count) {
    column_request request = {call, type == NF_REAL ? REALSXP : INTSXP, count};
    SEXP vector = glue_guard(call, new_vector, &request);
    if (!vector)
        return NULL;
    return type == NF_REAL ? glue_in_huge_pages(REAL(vector), count * sizeof(double))
                           : glue_in_huge_pages(INTEGER(vector), count * sizeof(int));
}

typedef struct name_request {
    glue_call *call;
    double label;
} name_request;

static SEXP apply_namer(void *context) {
    const name_request *request = context;
    SEXP label = PROTECT(Rf_ScalarReal(request->label));
    SEXP expression = PROTECT(Rf_lang2(request->call->name_group, label));
    SEXP name = glue_keep(request->call, Rf_eval(expression, R_BaseEnv));
    UNPROTECT(2);
    return STRING_ELT(name, 0);
}

static const char *name_group(void *call, double label) {
    SEXP name = glue_guard(call, apply_namer, &(name_request){call, label});
    return name ? CHAR(name) : NULL;
}

void glue_attach(glue_call *call) {
    call->options.name_group = Rf_isNull(call->name_group) ? NULL : name_group;
    call->options.progress = interrupted;
    call->options.allocate_column = allocate_column;
    call->options.context = call;
}
