#define NF_BUILD_AVX2
#include "seasonal/sweep_simd.h"
NF_END_TARGET
