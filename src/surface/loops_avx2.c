#define NF_BUILD_AVX2
#include "surface/sums_simd.h"
NF_END_TARGET
