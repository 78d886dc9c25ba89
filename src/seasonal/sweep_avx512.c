#define NF_BUILD_AVX512
#include "seasonal/sweep_simd.h"
NF_END_TARGET
