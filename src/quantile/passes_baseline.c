#define NF_BUILD_BASELINE
#include "base/vector.h"

#include "quantile/passes_simd.h"

NF_END_TARGET
