#define NF_BUILD_AVX2
#include "density/sums_simd.h"
NF_END_TARGET
