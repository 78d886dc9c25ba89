#define NF_BUILD_BASELINE
#include "quantile/passes_simd.h"
NF_END_TARGET
