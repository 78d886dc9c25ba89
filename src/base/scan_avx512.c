#define NF_BUILD_AVX512
#include "base/checksum_simd.h"
#include "base/scan_simd.h"
NF_END_TARGET
