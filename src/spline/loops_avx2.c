#define NF_BUILD_AVX2
#include "spline/loops_simd.h"
NF_END_TARGET
