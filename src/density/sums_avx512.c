#define NF_BUILD_AVX512
#include "density/sums_simd.h"
NF_END_TARGET
