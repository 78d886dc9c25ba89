/* The one pass over unsorted rows: two vector additions a row. */
#include "base/vector.h"
#include "local/cells.h"

/* Also finds each row's slot. False if a value is not finite or a weight not positive. */
NF_INLINE bool survey_rows(const nf_lookup *lookup, const nf_rows *rows, int32_t *slots,
                           nf_row_summary *summary) {
    vec least = vec_all(INFINITY), greatest = -least, lightest = least, heaviest = {0}, zeros = {0};
    vec last_slot = vec_all(lookup->last_slot);
    double origin = lookup->origin, scale = lookup->scale;
    for (size_t i = 0; i < rows->n; i += NF_LANES) {
        /* The passes after this one keep the memory bus idle, so ask for the next block now. */
        __builtin_prefetch(rows->x + i + 2 * (size_t)NF_CELL_BLOCK);
        __builtin_prefetch(rows->y + i + 2 * (size_t)NF_CELL_BLOCK);
        vec x = vec_load_some(rows->x + i, rows->n - i, rows->x[0]);
        vec w = rows->w ? vec_load_some(rows->w + i, rows->n - i, rows->w[0]) : vec_all(1);
        zeros += x * 0 + vec_load_some(rows->y + i, rows->n - i, 0) * 0 + w * 0;
        least = vec_min(x, least);
        greatest = vec_max(x, greatest);
        lightest = vec_min(w, lightest);
        heaviest = vec_max(w, heaviest);
        ivec32 slot = __builtin_convertvector(
            vec_min(vec_max((x - origin) * scale, vec_all(0)), last_slot), ivec32);
        memcpy(slots + i, &slot, sizeof slot);
    }
    *summary = (nf_row_summary){(double)rows->n, vec_least(least), vec_greatest(greatest),
                                vec_least(lightest), vec_greatest(heaviest)};
    return vec_sum(zeros) == 0 && summary->least_weight > 0;
}

NF_INLINE void add_powers(const nf_rows *rows, const int32_t *cell, const double *s,
                          const double *y, size_t terms, double *powers) {
    for (size_t i = 0; i < rows->n; i += NF_LANES) {
        size_t left = rows->n - i;
        vec place = vec_load(s + i), square = place * place;
        vec even = rows->w ? vec_load_some(rows->w + i, left, 0)
                           : vec_keep(vec_lanes() < (double)left, vec_all(1));
        vec odd = even * place;
        NF_UNROLL_FEW
        for (size_t j = 0; j < terms; j += NF_LANES) {
            vec block[NF_LANES];
            NF_UNROLL
            for (size_t lane = 0; lane < NF_LANES; lane += 2, even *= square, odd *= square) {
                block[lane] = even;
                block[lane + 1] = odd;
            }
            vec_transpose(block);
            NF_UNROLL
            for (size_t lane = 0; lane < NF_LANES; lane++) {
                double *sums = powers + 2 * terms * (uint32_t)cell[i + lane] + j;
                vec_store(sums, vec_load(sums) + block[lane]);
                vec_store(sums + terms, vec_load(sums + terms) + y[i + lane] * block[lane]);
            }
        }
    }
}

static bool add_to_cells(const nf_cells *cells, const nf_rows *given, nf_cell_sums sums) {
    const nf_rows rows = *given;
    const nf_lookup lookup = cells->lookup;
    const nf_cell_frame *frames = cells->frames;
    int32_t cell[NF_CELL_BLOCK + NF_LANES];
    double s[NF_CELL_BLOCK + NF_LANES], y[NF_CELL_BLOCK + NF_LANES];
    nf_row_summary summary;
    if (!survey_rows(&lookup, &rows, cell, &summary))
        return false;
    nf_row_summary_merge(sums.summary, summary);
    for (size_t i = 0; i < rows.n; i++) {
        double x = rows.x[i];
        size_t found = nf_lookup_in(&lookup, cell[i], x);
        nf_cell_tag *tag = &sums.tags[found];
        if (__builtin_expect(tag->rows++ == 0, 0))
            tag->centre = rows.y[i];
        cell[i] = (int32_t)found;
        s[i] = (x - frames[found].first) * frames[found].inverse - 1;
        y[i] = rows.y[i] - tag->centre;
    }
    memset(cell + rows.n, 0, NF_LANES * sizeof *cell);
    vec_store(s + rows.n, vec_all(0));
    vec_store(y + rows.n, vec_all(0));
    if (cells->terms == 8)
        add_powers(&rows, cell, s, y, 8, sums.powers);
    else
        add_powers(&rows, cell, s, y, cells->terms, sums.powers);
    return true;
}
