#define NF_BUILD_AVX512
#include "likelihood/points_simd.h"
NF_END_TARGET
