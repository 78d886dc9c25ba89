/* Declares and picks among the builds of a vectorised function (base/vector.h). */
#ifndef NF_BASE_DISPATCH_H
#define NF_BASE_DISPATCH_H

#include "base/run.h"

/* `type` is a function type, not a pointer to one. */
#define NF_DECLARE_SETS(type, name) type name##_baseline, name##_avx2, name##_avx512

#define NF_CHOOSE(run, name)                                                                       \
    ((run)->instructions == NF_AVX512 ? name##_avx512                                              \
     : (run)->instructions == NF_AVX2 ? name##_avx2                                                \
                                      : name##_baseline)

#endif
