#define NF_BUILD_AVX2
#include "partial/loops_simd.h"
NF_END_TARGET
