#define NF_BUILD_AVX2
#include "select/risk_simd.h"
NF_END_TARGET
