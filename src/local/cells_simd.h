/* The one pass over unsorted rows: two vector additions a row. */
#include "base/vector.h"
#include "local/cells.h"

/* What a block of rows shows of itself while it is placed. A sum of value × 0 turns NaN at the
 * first value that is not finite. */
typedef struct survey {
    vec least, greatest, zeros;
} survey;

NF_INLINE survey begin_survey(void) {
    return (survey){vec_all(INFINITY), vec_all(-INFINITY), {0}};
}

NF_INLINE void survey_rows(survey *seen, vec x, vec y) {
    seen->zeros += x * 0 * y;
    seen->least = vec_min(x, seen->least), seen->greatest = vec_max(x, seen->greatest);
}

/* False, with nothing added to the summary, if a value is not finite or a weight not positive. */
NF_INLINE bool end_survey(survey seen, const nf_rows *rows, nf_row_summary *summary) {
    vec lightest = vec_all(INFINITY), heaviest = {0};
    for (size_t i = 0; rows->w && i < rows->n; i += NF_LANES) {
        vec w = vec_load_some(rows->w + i, rows->n - i, rows->w[0]);
        seen.zeros += w * 0;
        lightest = vec_min(w, lightest), heaviest = vec_max(w, heaviest);
    }
    nf_row_summary found = {(double)rows->n, vec_least(seen.least), vec_greatest(seen.greatest),
                            rows->w ? vec_least(lightest) : 1,
                            rows->w ? vec_greatest(heaviest) : 1};
    bool clean = vec_bits(seen.zeros == 0) == NF_ALL_LANES && found.least_weight > 0;
    if (clean)
        nf_row_summary_merge(summary, found);
    return clean;
}

/* Adds each of a vector of rows to the sums at its `to`: first w s^j, then w y s^j. */
NF_INLINE void add_powers_of_rows(double *const *to, size_t terms, vec s, const double *y, vec w) {
    vec square = s * s, even = w, odd = w * s;
    NF_UNROLL_FEW
    for (size_t j = 0; j < terms; j += NF_LANES) {
        vec powers[NF_LANES];
        NF_UNROLL
        for (size_t k = 0; k < NF_LANES; k += 2, even *= square, odd *= square)
            powers[k] = even, powers[k + 1] = odd;
        vec_transpose(powers);
        NF_UNROLL
        for (size_t lane = 0; lane < NF_LANES; lane++) {
            double *own = to[lane] + j;
            vec_store(own, vec_load(own) + powers[lane]);
            vec_store(own + terms, vec_load(own + terms) + y[lane] * powers[lane]);
        }
    }
}

/* Of the rows from `row` on; 0 past the last. */
NF_INLINE vec load_weights(const double *w, size_t row, size_t count) {
    if (w)
        return vec_load_some(w + row, count - row, 0);
    return count - row >= NF_LANES ? vec_all(1)
                                   : vec_keep(vec_lanes() < (double)(count - row), vec_all(1));
}

/* Adding rows leaves the memory bus idle, so it asks for those of later blocks meanwhile. */
NF_INLINE void fetch_ahead(const nf_rows *rows, size_t row) {
    enum { AHEAD = 2 * NF_CELL_BLOCK };
    __builtin_prefetch(rows->x + row + AHEAD);
    __builtin_prefetch(rows->y + row + AHEAD);
    if (rows->w)
        __builtin_prefetch(rows->w + row + AHEAD);
}

NF_INLINE survey find_slots(const nf_lookup *lookup, const nf_rows *rows, int32_t *slots) {
    vec last_slot = vec_all(lookup->last_slot);
    double origin = lookup->origin, scale = lookup->scale;
    survey seen = begin_survey();
    for (size_t i = 0; i < rows->n; i += NF_LANES) {
        vec x = vec_load_some(rows->x + i, rows->n - i, rows->x[0]);
        ivec32 slot = __builtin_convertvector(
            vec_min(vec_max((x - origin) * scale, vec_all(0)), last_slot), ivec32);
        memcpy(slots + i, &slot, sizeof slot);
        survey_rows(&seen, x, vec_load_some(rows->y + i, rows->n - i, 0));
    }
    return seen;
}

/* The few rows whose slot holds a cut are set aside, so that the rest meet no branch. */
NF_INLINE void find_cells(const nf_lookup *lookup, const nf_rows *rows, const int32_t *slots,
                          int32_t *cell) {
    uint16_t unsure[NF_CELL_BLOCK];
    size_t count = 0;
    NF_UNROLL_FEW
    for (size_t i = 0; i < rows->n; i++) {
        int32_t entry = cell[i] = lookup->slots[slots[i]];
        unsure[count] = (uint16_t)i;
        count += (uint32_t)entry >> 31;
    }
    for (size_t j = 0; j < count; j++)
        cell[unsure[j]] = (int32_t)nf_lookup_in(lookup, slots[unsure[j]], rows->x[unsure[j]]);
}

/* Each row's place in its cell, and its y less the cell's centre. */
NF_INLINE void enter_cells(const nf_cell_frame *frames, const nf_rows *rows, const int32_t *cell,
                           nf_cell_tag *tags, double *s, double *y) {
    NF_UNROLL_FEW
    for (size_t i = 0; i < rows->n; i++) {
        size_t found = (uint32_t)cell[i];
        nf_cell_tag *tag = &tags[found];
        if (__builtin_expect(tag->rows++ == 0, 0))
            tag->centre = rows->y[i];
        s[i] = (rows->x[i] - frames[found].first) * frames[found].inverse - 1;
        y[i] = rows->y[i] - tag->centre;
    }
}

NF_INLINE void add_powers(const nf_rows *rows, const double *w, const int32_t *cell,
                          const double *s, const double *y, size_t terms, double *powers) {
    for (size_t i = 0; i < rows->n; i += NF_LANES) {
        fetch_ahead(rows, i);
        double *to[NF_LANES];
        NF_UNROLL
        for (size_t lane = 0; lane < NF_LANES; lane++)
            to[lane] = powers + 2 * terms * (uint32_t)cell[i + lane];
        add_powers_of_rows(to, terms, vec_load(s + i), y + i, load_weights(w, i, rows->n));
    }
}

static bool add_to_cells(const nf_cells *cells, const nf_rows *given, nf_cell_sums sums) {
    const nf_rows rows = *given;
    const nf_lookup lookup = cells->lookup;
    int32_t slots[NF_CELL_BLOCK + NF_LANES], cell[NF_CELL_BLOCK];
    if (!end_survey(find_slots(&lookup, &rows, slots), &rows, sums.summary))
        return false;
    find_cells(&lookup, &rows, slots, cell);
    double s[NF_CELL_BLOCK], y[NF_CELL_BLOCK];
    enter_cells(cells->frames, &rows, cell, sums.tags, s, y);
    for (size_t i = rows.n; i % NF_LANES; i++)
        cell[i] = 0, s[i] = y[i] = 0;
    if (cells->terms == 8 && !rows.w)
        add_powers(&rows, NULL, cell, s, y, 8, sums.powers);
    else if (cells->terms == 8)
        add_powers(&rows, rows.w, cell, s, y, 8, sums.powers);
    else
        add_powers(&rows, rows.w, cell, s, y, cells->terms, sums.powers);
    return true;
}
