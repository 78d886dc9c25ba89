#include "roughness/jumps.h"

#include <math.h>

#include "base/sort.h"
#include "errors/sites.h"

enum {
    REACH = 14,      /* differences on each side that a jump is compared with */
    LEAST_REACH = 6, /* sites that it lasts for, on each side */
    SET_ASIDE = 4    /* the greatest of those differences, which two outliers would cause */
};

/* A block is searched if its sites differ this many times more than usual, in squares. */
static const double NOISY_BLOCK = 2.5;
/* A jump's square is this many times the mean of the others: about 8 standard deviations of the
 * noise. Smaller ones are left to the roughness. */
static const double JUMP_RATIO = 60;

/* From the site before to this one, less what the slope explains, in standard deviations. */
static double squared_difference(const nf_rows *sites, size_t site, double slope) {
    double rise =
        sites->y[site] - sites->y[site - 1] - slope * (sites->x[site] - sites->x[site - 1]);
    return rise * rise / (1 / nf_weight_of(sites, site) + 1 / nf_weight_of(sites, site - 1));
}

/* Whether the sites around lie on their own sides of the jump's middle, but for one. */
static bool lasts(const nf_rows *sites, size_t site, double slope) {
    const double *x = sites->x, *y = sites->y;
    double jump = y[site] - y[site - 1] - slope * (x[site] - x[site - 1]);
    size_t strays = 0;
    for (size_t i = site - LEAST_REACH; i < site + LEAST_REACH; i++) {
        bool across = (y[i] - y[site - 1] - slope * (x[i] - x[site - 1])) / jump > 0.5;
        strays += across != (i >= site);
    }
    return strays <= 1;
}

/* The median slope between sites that lie half a side apart, on the same side. */
static double slope_beside(const nf_rows *sites, size_t site, size_t reach) {
    double slopes[2 * REACH];
    size_t count = 0, lag = reach / 2;
    for (size_t first = site - reach; first <= site; first += reach)
        for (size_t i = first; i + lag < first + reach; i++)
            slopes[count++] = (sites->y[i + lag] - sites->y[i]) / (sites->x[i + lag] - sites->x[i]);
    return nf_median(slopes, count);
}

static bool is_jump(const nf_rows *sites, size_t site, double least_noise) {
    size_t reach = NF_MIN(REACH, NF_MIN(site, sites->n - site)), count = 0;
    if (reach < LEAST_REACH || !lasts(sites, site, 0))
        return false;
    double slope = slope_beside(sites, site, reach), others[2 * REACH], sum = 0;
    for (size_t i = site - reach + 1; i < site + reach; i++)
        if (i != site)
            others[count++] = squared_difference(sites, i, slope);
    size_t kept = count - SET_ASIDE * reach / REACH;
    nf_select(others, count, kept);
    for (size_t i = 0; i < kept; i++)
        sum += others[i];
    /* Fewer differences give a less certain mean. */
    double threshold = JUMP_RATIO * pow((double)REACH / (double)reach, 2);
    return squared_difference(sites, site, slope) >
               threshold * (sum / (double)kept + least_noise) &&
           lasts(sites, site, slope);
}

size_t nf_find_jumps(const nf_rows *sites, const nf_tier *first_tier, double least_noise,
                     uint32_t *jumps) {
    size_t blocks = first_tier->blocks.points.n, count = 0;
    double usual = least_noise + NOISY_BLOCK * nf_rough_quantile(first_tier->noise, blocks, 0.5);
    for (size_t block = 0; block < blocks; block++) {
        if (first_tier->noise[block] <= usual)
            continue;
        for (size_t site = block * NF_FIRST_BLOCK; site < (block + 1) * NF_FIRST_BLOCK; site++) {
            /* A jump makes half of the noise in the block that holds it, or a quarter. */
            if (site == 0 || squared_difference(sites, site, 0) <= 2 * first_tier->noise[block] ||
                !is_jump(sites, site, least_noise))
                continue;
            /* A site may lie part of the way across. */
            for (size_t near = site - 1; near <= site + 1; near++)
                if ((!count || near > jumps[count - 1]) &&
                    (near == site || is_jump(sites, near, least_noise)))
                    jumps[count++] = (uint32_t)near;
            break;
        }
    }
    return count;
}
