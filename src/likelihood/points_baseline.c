#define NF_BUILD_BASELINE
#include "likelihood/points_simd.h"
NF_END_TARGET
