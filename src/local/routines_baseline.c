#define NF_BUILD_BASELINE
#include "local/routines_simd.h"
NF_END_TARGET
