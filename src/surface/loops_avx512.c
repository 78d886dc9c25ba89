#define NF_BUILD_AVX512
#include "surface/sums_simd.h"
NF_END_TARGET
