#include "support/decimal.h"

#include <charconv>
#include <cmath>
#include <cstdint>

#include <fast_float/fast_float.h>

__attribute__((flatten)) const char *read_decimal(const char *start, const char *end, char mark,
                                                  double *value) {
    fast_float::parse_options options{fast_float::chars_format::general, mark};
    auto read = fast_float::from_chars_advanced(start, end, *value, options);
    return read.ec == std::errc::invalid_argument ? nullptr : read.ptr;
}

char *write_decimal(char *out, double value) {
    // The shortest form of 100000 is 1e+05, which nobody expects of a whole number.
    if (std::fabs(value) < 1e15 && value == static_cast<double>(static_cast<int64_t>(value)))
        return std::to_chars(out, out + LONGEST_DECIMAL, static_cast<int64_t>(value)).ptr;
    return std::to_chars(out, out + LONGEST_DECIMAL, value).ptr;
}
