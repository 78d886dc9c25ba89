#define NF_BUILD_AVX512
#include "spline/loops_simd.h"
NF_END_TARGET
