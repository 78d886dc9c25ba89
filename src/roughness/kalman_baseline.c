#define NF_BUILD_BASELINE
#include "roughness/smoother_simd.h"
NF_END_TARGET
