#define NF_BUILD_AVX2
#include "likelihood/points_simd.h"
NF_END_TARGET
