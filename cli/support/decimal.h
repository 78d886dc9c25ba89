/* Doubles from and to decimal text, correctly rounded. */
#ifndef CLI_SUPPORT_DECIMAL_H
#define CLI_SUPPORT_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

enum { LONGEST_DECIMAL = 32 };

/* Reads a number whose decimal mark is `mark`. Gives its end, or NULL if there is none. */
const char *read_decimal(const char *start, const char *end, char mark, double *value);

/* Writes the fewest digits that read back as the same value, and gives their end. */
char *write_decimal(char *out, double value);

#ifdef __cplusplus
}
#endif

#endif
