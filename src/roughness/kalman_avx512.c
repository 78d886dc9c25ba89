#define NF_BUILD_AVX512
#include "roughness/smoother_simd.h"
NF_END_TARGET
