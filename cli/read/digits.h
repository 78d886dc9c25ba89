/* The commonest numbers, such as -12.345, correctly rounded and with no branch on their length or
 * sign. A general parser mispredicts those branches, and takes over twice as long. */
#ifndef CLI_READ_DIGITS_H
#define CLI_READ_DIGITS_H

#include <stdint.h>

#include "read/bytes.h"
#include "support/text.h"

enum { GROUP = 8, MOST_DIGITS = 19 /* that 64 bits always hold */ };

__extension__ typedef unsigned __int128 wide;

/* 1 / value = (reciprocal + less than 1) × 2^-(63 + bits), with the reciprocal's top bit set. */
typedef struct power_of_ten {
    uint64_t value, reciprocal;
    int bits;
} power_of_ten;

#define POWER(value, bits)                                                                         \
    { (uint64_t)(value), ((wide)1 << (63 + (bits))) / (uint64_t)(value), bits }
static const power_of_ten POWERS_OF_TEN[MOST_DIGITS + 1] = {
    POWER(1, 0),     POWER(1e1, 4),   POWER(1e2, 7),   POWER(1e3, 10),  POWER(1e4, 14),
    POWER(1e5, 17),  POWER(1e6, 20),  POWER(1e7, 24),  POWER(1e8, 27),  POWER(1e9, 30),
    POWER(1e10, 34), POWER(1e11, 37), POWER(1e12, 40), POWER(1e13, 44), POWER(1e14, 47),
    POWER(1e15, 50), POWER(1e16, 54), POWER(1e17, 57), POWER(1e18, 60), POWER(1e19, 64)};
#undef POWER

/* Appends up to GROUP digits to `number`: it joins neighbours into pairs, fours and then all. */
static inline uint64_t with_digits(uint64_t number, const char *at, unsigned count) {
    uint64_t digits;
    memcpy(&digits, at, sizeof digits);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    unsigned half_of_rest = 4 * (GROUP - count);
    digits = (digits & 0x0F0F0F0F0F0F0F0F) << half_of_rest << half_of_rest;
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
    return number * POWERS_OF_TEN[count].value + (digits * (10000ULL << 32 | 1) >> 32);
}

/* ±number / 10^decimals, after Eisel and Lemire. The quotient's top 63 bits are found too low by
 * less than 2, which settles its rounding to 53 unless they are that near a midpoint. */
static inline bool divide_by_power(uint64_t number, unsigned decimals, bool negative,
                                   double *value) {
    enum { DROPPED = 1 << 10, EXPONENT_BIAS = 1023 };
    const power_of_ten *power = &POWERS_OF_TEN[decimals];
    int zeros = __builtin_clzll(number | 1);
    uint64_t quotient = (uint64_t)((wide)(number << zeros) * power->reciprocal >> 64);
    int excess = (int)(quotient >> 63);
    quotient >>= excess;
    if (quotient % DROPPED - (DROPPED / 2 - 1) < 2)
        return false;
    uint64_t scale_bits = (uint64_t)negative << 63 |
                          (uint64_t)(EXPONENT_BIAS + 1 + excess - power->bits - zeros) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    *value = (double)(int64_t)quotient * scale;
    return true;
}

static inline uint64_t places_in_two_strides(const char *at, char least, char greatest) {
    return places_between(at, least, greatest) | places_between(at + STRIDE, least, greatest)
                                                     << STRIDE;
}

/* The end of what may be such a number. The next cell waits only for this, not for the value. */
static inline const char *end_of_digits(const char *at, char mark) {
    return at + __builtin_ctzll(~places_in_two_strides(at, mark == ',' ? ',' : '-', '9'));
}

/* Reads the whole text, which needs PADDING, or else leaves it to read_decimal. */
static inline bool read_digits(const char *at, size_t length, char mark, double *value) {
    unsigned negative = *at == '-';
    uint64_t others = ~places_in_two_strides(at, '0', '9') >> negative;
    at += negative;
    unsigned whole = (unsigned)__builtin_ctzll(others);
    unsigned has_mark = at[whole] == mark;
    unsigned decimals = (unsigned)__builtin_ctzll(others >> (whole + has_mark));
    if (negative + whole + has_mark + decimals != length || whole == 0 || whole > 2 * GROUP ||
        whole - (*at == '0') + decimals > MOST_DIGITS)
        return false;

    uint64_t number = with_digits(0, at, MIN(whole, (unsigned)GROUP));
    if (whole > GROUP)
        number = with_digits(number, at + GROUP, whole - GROUP);
    at += whole + has_mark;
    number = with_digits(number, at, MIN(decimals, (unsigned)GROUP));
    if (decimals > GROUP) {
        unsigned second = MIN(decimals - GROUP, (unsigned)GROUP);
        number = with_digits(number, at + GROUP, second);
        number = with_digits(number, at + GROUP + GROUP, decimals - GROUP - second);
    }
    return divide_by_power(number, decimals, negative, value);
}

#endif
