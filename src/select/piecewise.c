#include "select/piecewise.h"

#include <math.h>

#include "errors/distinct.h"
#include "smoother/curvature.h"

enum { MOST_HALVINGS = 6, MOST_PIECES = 1 << MOST_HALVINGS, LEAST_DISTINCT = 8 };

typedef struct pieces {
    nf_quartic fit; /* their greatest curvature, and their squares in all */
    size_t count;
} pieces;

/* Number `index` of `count` pieces that hold equally many distinct x. */
static nf_rows rows_of_piece(const nf_rows *rows, const nf_distinct *distinct, size_t index,
                             size_t count) {
    size_t begin = nf_distinct_begin(distinct, index * distinct->means.n / count);
    size_t end = nf_distinct_begin(distinct, (index + 1) * distinct->means.n / count);
    return (nf_rows){end - begin, rows->x + begin, rows->w ? rows->w + begin : NULL,
                     rows->y + begin, .responses = 1};
}

static pieces joined(pieces left, pieces right) {
    return (pieces){
        {fmax(left.fit.curvature, right.fit.curvature), left.fit.squares + right.fit.squares},
        left.count + right.count};
}

/* From the finest pieces up, each pair gives way to one quartic unless it fits plainly better. */
nf_code nf_piecewise_curvature(nf_run *run, const nf_rows *rows, double *curvature) {
    const nf_block *mark = nf_mark(run);
    nf_distinct distinct;
    NF_TRY(nf_pool_distinct(run, rows, &distinct));
    size_t finest = MOST_PIECES;
    while (finest > 1 && finest * LEAST_DISTINCT > distinct.means.n)
        finest /= 2;
    double price = (NF_RULE_DEGREE + 1) * log((double)rows->n);
    pieces best[MOST_PIECES];
    for (size_t count = finest; count > 0; count /= 2) {
        for (size_t i = 0; i < count; i++) {
            NF_TRY(nf_report(run, 0));
            nf_rows own = rows_of_piece(rows, &distinct, i, count);
            pieces whole = {.count = 1};
            NF_TRY(nf_fit_quartic(run, &own, &whole.fit));
            pieces halves = count < finest ? joined(best[2 * i], best[2 * i + 1]) : whole;
            double gain = (double)own.n * log(whole.fit.squares / halves.fit.squares);
            best[i] = gain > price * (double)(halves.count - 1) ? halves : whole;
        }
    }
    nf_release(run, mark);
    *curvature = best[0].fit.curvature;
    if (isnan(*curvature))
        return nf_fail(
            run, NF_BAD_DATA,
            "the rule of thumb for the curvature needs three distinct x; give curvature");
    return NF_OK;
}
