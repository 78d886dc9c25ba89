#define NF_BUILD_AVX2
#include "local/routines_simd.h"
NF_END_TARGET
