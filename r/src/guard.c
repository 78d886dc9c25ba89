/* The library's calls back into R, none of which may jump through it. */
#include "glue.h"

#include <setjmp.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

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

/* R's long vectors are fresh from the system, and small pages would cost more than the fit. */
static void *in_huge_pages(void *values, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)values % PAGE_BYTES;
    if (bytes >= HUGE_PAGE_BYTES)
        (void)madvise((char *)values - before, before + bytes, MADV_HUGEPAGE);
#endif
    return values;
}

static void *allocate_column(void *call, nf_type type, size_t count) {
    column_request request = {call, type == NF_REAL ? REALSXP : INTSXP, count};
    SEXP vector = glue_guard(call, new_vector, &request);
    if (!vector)
        return NULL;
    return type == NF_REAL ? in_huge_pages(REAL(vector), count * sizeof(double))
                           : in_huge_pages(INTEGER(vector), count * sizeof(int));
}

void glue_attach(glue_call *call) {
    call->options.progress = interrupted;
    call->options.allocate_column = allocate_column;
    call->options.context = call;
}
