#define NF_BUILD_AVX2
#include "roughness/smoother_simd.h"
NF_END_TARGET
