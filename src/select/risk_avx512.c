#define NF_BUILD_AVX512
#include "select/risk_simd.h"
NF_END_TARGET
