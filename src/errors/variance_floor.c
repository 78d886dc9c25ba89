#include "errors/variance_floor.h"

#include <math.h>

enum { STRETCHES = 16, ROWS_PER_STRETCH = 192, FLOORS = 8 };

/* A floor has to gain this much in twice the log likelihood, if the errors are normal. */
static const double PLAIN_GAIN = 6;

/* A row's distance from the line through two others, with mean square σ² (lightness + c). */
typedef struct contrast {
    double square, lightness;
} contrast;

static contrast contrast_of(const nf_rows *rows, const size_t row[3]) {
    const double *x = rows->x, *y = rows->y, *w = rows->w;
    double span = x[row[2]] - x[row[0]];
    double after = span > 0 ? (x[row[1]] - x[row[0]]) / span : 0.5, before = 1 - after;
    double off = before * (y[row[1]] - y[row[0]]) + after * (y[row[1]] - y[row[2]]);
    double size = 1 + before * before + after * after;
    return (contrast){off * off / size,
                      (1 / w[row[1]] + before * before / w[row[0]] + after * after / w[row[2]]) /
                          size};
}

/* Heavy rows are compared with heavy ones, since a light neighbour would drown them. */
static size_t find_contrasts(const nf_rows *rows, contrast *found) {
    size_t count = 0, stretches = rows->n > (size_t)STRETCHES * ROWS_PER_STRETCH ? STRETCHES : 1;
    size_t length = stretches > 1 ? ROWS_PER_STRETCH : rows->n;
    for (size_t k = 0; k < stretches; k++) {
        size_t begin = k * (rows->n / stretches), row[2][3], held[2] = {0};
        double mean = 0;
        for (size_t i = begin; i < begin + length; i++)
            mean += rows->w[i] / (double)length;
        for (size_t i = begin; i < begin + length; i++) {
            bool heavy = rows->w[i] > mean;
            row[heavy][held[heavy]++] = i;
            if (held[heavy] < 3)
                continue;
            found[count] = contrast_of(rows, row[heavy]);
            count += isfinite(found[count].square * found[count].lightness);
            held[heavy] = 0;
        }
    }
    return count;
}

typedef struct trial {
    double floor, deviance;
    double tails; /* how much more the squares vary than those of normal errors */
} trial;

static trial try_floor(const contrast *self, size_t count, double floor) {
    double logs = 0, sum = 0, squares = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        double variance = isinf(floor) ? 1 : self[i].lightness + floor;
        logs += log(variance);
        sum += self[i].square / variance;
    }
    for (size_t i = 0; i < count; i++) {
        double ratio = self[i].square / (isinf(floor) ? 1 : self[i].lightness + floor) / (sum / n);
        squares += (ratio - 1) * (ratio - 1);
    }
    return (trial){floor, logs + n * log(sum), fmax(1, squares / n / 2)};
}

nf_code nf_variance_floor(nf_run *run, const nf_rows *rows, bool presumed, double *floor) {
    static const double ROUNDING = 1e-6;
    nf_block *mark = nf_mark(run);
    contrast *self;
    NF_NEW(run, self, NF_MIN(rows->n, (size_t)STRETCHES * ROWS_PER_STRETCH) / 3 + 1);
    size_t count = find_contrasts(rows, self);
    double least = INFINITY, greatest = 0;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, self[i].lightness), greatest = fmax(greatest, self[i].lightness);
    trial plain = try_floor(self, count, 0), best = try_floor(self, count, INFINITY);
    if (!presumed && best.deviance < plain.deviance - ROUNDING)
        plain = best;
    for (int k = 0; k < FLOORS; k++) {
        trial tried = try_floor(self, count, least * pow(greatest / least, k / (FLOORS - 1.0)));
        if (tried.deviance < best.deviance)
            best = tried;
    }
    *floor = plain.deviance - best.deviance > PLAIN_GAIN * best.tails ? best.floor : plain.floor;
    nf_release(run, mark);
    return NF_OK;
}
