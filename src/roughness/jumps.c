#include "roughness/jumps.h"

#include <math.h>

#include "base/sort.h"
#include "errors/distinct.h"

enum {
    REACH = 14,      /* differences on each side that a jump is compared with */
    LEAST_REACH = 6, /* x values that it lasts for, on each side */
    SET_ASIDE = 4    /* the greatest of those differences, which two outliers would cause */
};

/* A block is searched if its x values differ this many times more than usual, in squares. */
static const double NOISY_BLOCK = 2.5;
/* A jump's square is this many times the mean of the others: about 8 standard deviations of the
 * noise. Smaller ones are left to the roughness. */
static const double JUMP_RATIO = 60;
/* Noise passes that ratio once in 1e7 x values, and r times it r^7 times more rarely. So in a
 * longer series than this it rises, to keep a false jump as rare. */
static const double LONG_SERIES = 2000, TAIL_POWER = 7;

/* From the x value before to this one, less what the slope explains, in standard deviations. */
static double squared_difference(const nf_rows *distinct, size_t point, double slope) {
    double rise = distinct->y[point] - distinct->y[point - 1] -
                  slope * (distinct->x[point] - distinct->x[point - 1]);
    return rise * rise /
           (1 / nf_weight_of(distinct, point) + 1 / nf_weight_of(distinct, point - 1));
}

/* Whether the x values around lie on their own sides of the jump's middle, but for one. */
static bool lasts(const nf_rows *distinct, size_t point, double slope) {
    const double *x = distinct->x, *y = distinct->y;
    double jump = y[point] - y[point - 1] - slope * (x[point] - x[point - 1]);
    size_t strays = 0;
    for (size_t i = point - LEAST_REACH; i < point + LEAST_REACH; i++) {
        bool across = (y[i] - y[point - 1] - slope * (x[i] - x[point - 1])) / jump > 0.5;
        strays += across != (i >= point);
    }
    return strays <= 1;
}

/* The median slope between x values that lie half a side apart, on the same side. */
static double slope_beside(const nf_rows *distinct, size_t point, size_t reach) {
    double slopes[2 * REACH];
    size_t count = 0, lag = reach / 2;
    for (size_t first = point - reach; first <= point; first += reach)
        for (size_t i = first; i + lag < first + reach; i++)
            slopes[count++] =
                (distinct->y[i + lag] - distinct->y[i]) / (distinct->x[i + lag] - distinct->x[i]);
    return nf_median(slopes, count);
}

static bool is_jump(const nf_rows *distinct, size_t point, double least_noise) {
    size_t reach = NF_MIN(REACH, NF_MIN(point, distinct->n - point)), count = 0;
    if (reach < LEAST_REACH || !lasts(distinct, point, 0))
        return false;
    double slope = slope_beside(distinct, point, reach), others[2 * REACH], sum = 0;
    for (size_t i = point - reach + 1; i < point + reach; i++)
        if (i != point)
            others[count++] = squared_difference(distinct, i, slope);
    size_t kept = count - SET_ASIDE * reach / REACH;
    nf_select(others, count, kept);
    for (size_t i = 0; i < kept; i++)
        sum += others[i];
    /* Fewer differences give a less certain mean. */
    double threshold = JUMP_RATIO * pow((double)REACH / (double)reach, 2) *
                       pow(fmax(1, (double)distinct->n / LONG_SERIES), 1 / TAIL_POWER);
    return squared_difference(distinct, point, slope) >
               threshold * (sum / (double)kept + least_noise) &&
           lasts(distinct, point, slope);
}

size_t nf_find_jumps(const nf_rows *distinct, const nf_tier *first_tier, double least_noise,
                     uint32_t *jumps) {
    size_t blocks = first_tier->blocks.points.n, count = 0;
    double usual = least_noise + NOISY_BLOCK * nf_rough_quantile(first_tier->noise, blocks, 0.5);
    for (size_t block = 0; block < blocks; block++) {
        if (first_tier->noise[block] <= usual)
            continue;
        for (size_t point = block * NF_FIRST_BLOCK; point < (block + 1) * NF_FIRST_BLOCK; point++) {
            /* A jump makes half of the noise in the block that holds it, or a quarter. */
            if (point == 0 ||
                squared_difference(distinct, point, 0) <= 2 * first_tier->noise[block] ||
                !is_jump(distinct, point, least_noise))
                continue;
            /* An x value may lie part of the way across. */
            for (size_t near = point - 1; near <= point + 1; near++)
                if ((!count || near > jumps[count - 1]) &&
                    (near == point || is_jump(distinct, near, least_noise)))
                    jumps[count++] = (uint32_t)near;
            break;
        }
    }
    return count;
}
