#define NF_BUILD_AVX512
#include "quantile/passes_simd.h"
NF_END_TARGET
