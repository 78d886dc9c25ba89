#define NF_BUILD_AVX2
#include "quantile/passes_simd.h"
NF_END_TARGET
