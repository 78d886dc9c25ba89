/* Declares and picks among the builds of vectorised code (base/vector.h). */
#ifndef NF_BASE_DISPATCH_H
#define NF_BASE_DISPATCH_H

#include "base/run.h"

/* `type` is a function type, or a struct of functions, which is picked as NF_CHOOSE(run, &name). */
#define NF_DECLARE_SETS(type, name) type name##_baseline, name##_avx2, name##_avx512

#define NF_CHOOSE(run, name)                                                                       \
    ((run)->instructions == NF_AVX512 ? name##_avx512                                              \
     : (run)->instructions == NF_AVX2 ? name##_avx2                                                \
                                      : name##_baseline)

#endif
