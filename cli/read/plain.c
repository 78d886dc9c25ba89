#include "read/plain.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt")))
#define INLINE WITH_AVX2 static inline __attribute__((always_inline))

/* Every processor with both has lzcnt too. */
bool has_short_cut(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

enum { VECTOR = 32, WINDOW = 2 * VECTOR, MOST_DECIMALS = 19 };

__extension__ typedef unsigned __int128 wide;

/* 1 / 10^k = (reciprocal + less than 1) × 2^-(63 + bits), with the reciprocal's top bit set. */
#define POWER(value, bits)                                                                         \
    { ((wide)1 << (63 + (bits))) / (uint64_t)(value), bits }
static const struct {
    uint64_t reciprocal;
    int bits;
} POWERS_OF_TEN[MOST_DECIMALS + 1] = {
    POWER(1, 0),     POWER(1e1, 4),   POWER(1e2, 7),   POWER(1e3, 10),  POWER(1e4, 14),
    POWER(1e5, 17),  POWER(1e6, 20),  POWER(1e7, 24),  POWER(1e8, 27),  POWER(1e9, 30),
    POWER(1e10, 34), POWER(1e11, 37), POWER(1e12, 40), POWER(1e13, 44), POWER(1e14, 47),
    POWER(1e15, 50), POWER(1e16, 54), POWER(1e17, 57), POWER(1e18, 60), POWER(1e19, 64)};

/* ±number / 10^decimals, correctly rounded, after Eisel and Lemire. The quotient's top 63 bits are
 * found too low by less than 2, which settles its rounding to 53 unless a midpoint is that near. */
INLINE bool divide_by_power(uint64_t number, unsigned decimals, bool negative, double *value) {
    enum { DROPPED = 1 << 10, EXPONENT_BIAS = 1023 };
    int zeros = __builtin_clzll(number | 1);
    uint64_t quotient =
        (uint64_t)((wide)(number << zeros) * POWERS_OF_TEN[decimals].reciprocal >> 64);
    int excess = (int)(quotient >> 63);
    quotient >>= excess;
    if (quotient % DROPPED - (DROPPED / 2 - 1) < 2)
        return false;
    int exponent = 1 + excess - POWERS_OF_TEN[decimals].bits - zeros;
    uint64_t scale_bits = (uint64_t)negative << 63 | (uint64_t)(EXPONENT_BIAS + exponent) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    *value = (double)(int64_t)quotient * scale;
    return true;
}

INLINE __m256i load(const void *at) {
    return _mm256_loadu_si256(at);
}

/* All ones in the last `count` bytes. */
INLINE __m256i last_bytes(size_t count) {
    static const int64_t EDGE[] = {0, 0, 0, 0, -1, -1, -1, -1};
    return load((const char *)EDGE + count);
}

INLINE __m256i equal_to(__m256i bytes, char wanted) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted));
}

/* Joins 32 digits into pairs, fours and eights, and those into a number if 64 bits hold it. */
INLINE bool join_digits(__m256i digits, uint64_t *number) {
    static const uint64_t EIGHT = 100000000;
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    __m256i eights =
        _mm256_madd_epi16(_mm256_packus_epi32(fours, fours), _mm256_set1_epi32(1 << 16 | 10000));
    uint64_t high = (uint64_t)_mm256_extract_epi64(eights, 0);
    uint64_t low = (uint64_t)_mm256_extract_epi64(eights, 2);
    *number = (high >> 32) * (EIGHT * EIGHT) + (uint32_t)low * EIGHT + (low >> 32);
    return (uint32_t)high == 0 && high >> 32 < UINT64_MAX / (EIGHT * EIGHT);
}

/* A number such as 12.345. The bytes left of its mark move up by one, to close the gap. */
INLINE bool read_digits(const char *end, size_t length, char mark, uint64_t *number,
                        unsigned *decimals) {
    if (length > VECTOR)
        return false;
    __m256i bytes = load(end - VECTOR);
    unsigned marks = (unsigned)_mm256_movemask_epi8(equal_to(bytes, mark) & last_bytes(length));
    unsigned after_mark = _lzcnt_u32(marks);
    *decimals = after_mark % VECTOR;
    size_t count = length - (marks != 0);
    __m256i closed = _mm256_blendv_epi8(load(end - LOOK_BACK), bytes, last_bytes(after_mark));
    __m256i digits = _mm256_sub_epi8(closed, _mm256_set1_epi8('0')) & last_bytes(count);
    __m256i not_digits = _mm256_subs_epu8(digits, _mm256_set1_epi8(9));
    return _mm256_testz_si256(not_digits, not_digits) && count && *decimals <= MOST_DECIMALS &&
           join_digits(digits, number);
}

WITH_AVX2 uint64_t read_plain_numbers(const span *cells, size_t count, char mark, double *values) {
    uint64_t numbers[BATCH], unread = 0;
    unsigned decimals[BATCH];
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        size_t length = span_length(cells[i]) - (*cells[i].start == '-');
        if (__builtin_expect(!read_digits(cells[i].end, length, mark, &numbers[i], &decimals[i]),
                             0)) {
            unread |= 1ULL << i;
            numbers[i] = decimals[i] = 0;
        }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        if (!divide_by_power(numbers[i], decimals[i], *cells[i].start == '-', &values[i]))
            unread |= 1ULL << i;
    return unread;
}

/* The ends of cells, and the quotes, that lie ahead in a window of text. */
typedef struct scanner {
    const char *window;
    uint64_t stops;
    char separator;
} scanner;

INLINE uint32_t stops_in(const char *at, char separator) {
    __m256i bytes = load(at);
    return (uint32_t)_mm256_movemask_epi8(equal_to(bytes, separator) | equal_to(bytes, '\n') |
                                          equal_to(bytes, '\r') | equal_to(bytes, '"'));
}

INLINE void scan_from(scanner *scan, const char *at) {
    scan->window = at;
    scan->stops = stops_in(at, scan->separator) | (uint64_t)stops_in(at + VECTOR, scan->separator)
                                                      << VECTOR;
}

INLINE const char *next_stop(scanner *scan) {
    while (__builtin_expect(scan->stops == 0, 0))
        scan_from(scan, scan->window + WINDOW);
    const char *stop = scan->window + __builtin_ctzll(scan->stops);
    scan->stops &= scan->stops - 1;
    return stop;
}

/* Gives the character that ends the cell at *at, and steps past it. For a cell that is not plain,
 * that is neither a separator nor a line end. */
INLINE char pass_cell(scanner *scan, const char **at, span *found) {
    const char *start = *at, *stop = next_stop(scan);
    *found = (span){start, stop};
    if (__builtin_expect(*stop == '"', 0)) {
        if (stop != start || *(found->end = next_stop(scan)) != '"' ||
            (stop = next_stop(scan)) != found->end + 1)
            return '"';
        found->start++;
    }
    *at = stop + 1;
    return *stop;
}

/* The start of the next row, or NULL if this one is not plain. */
INLINE const char *pass_row(plain_layout table, scanner *scan, const char *at, span (*cells)[BATCH],
                            size_t row) {
    char separator = scan->separator, last = separator;
    size_t filled = 0;
    for (size_t column = 0;; column++) {
        span found;
        for (size_t gap = table.gaps[column]; __builtin_expect(gap > 0, 0); gap--) {
            if (last != separator)
                return NULL;
            last = pass_cell(scan, &at, &found);
        }
        if (column == table.count)
            break;
        if (last != separator)
            return NULL;
        last = pass_cell(scan, &at, &found);
        cells[column][row] = found;
        filled |= span_length(found);
    }
    if (last == '\r' && *at == '\n')
        at = next_stop(scan) + 1;
    return is_line_end(last) && filled ? at : NULL;
}

WITH_AVX2 size_t find_plain_rows(const plain_layout *table, cursor *text, span (*cells)[BATCH]) {
    const plain_layout columns = *table;
    const char *at = text->at, *end = text->end;
    scanner scan = {.separator = text->separator};
    scan_from(&scan, at);
    size_t rows = 0;
    for (const char *next; rows < BATCH && at < end && *at != '#'; rows++, at = next)
        if (!(next = pass_row(columns, &scan, at, cells, rows)))
            break;
    text->at = MIN(at, end);
    text->line += rows;
    return rows;
}

#else

bool has_short_cut(void) {
    return false;
}

size_t find_plain_rows(const plain_layout *table, cursor *text, span (*cells)[BATCH]) {
    (void)table, (void)text, (void)cells;
    return 0;
}

uint64_t read_plain_numbers(const span *cells, size_t count, char mark, double *values) {
    (void)cells, (void)count, (void)mark, (void)values;
    return UINT64_MAX;
}

#endif
