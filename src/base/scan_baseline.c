#define NF_BUILD_BASELINE
#include "base/checksum_simd.h"
#include "base/scan_simd.h"
NF_END_TARGET
