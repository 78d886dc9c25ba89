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

NF_INLINE void add_powers(const nf_cells *cells, const nf_rows *rows, const double *w,
                          const int32_t *cell, size_t terms, nf_cell_sums sums) {
    const nf_cell_frame *frames = cells->frames;
    NF_UNROLL_FEW
    for (size_t i = 0; i < rows->n; i++) {
        size_t found = (uint32_t)cell[i];
        nf_cell_tag *tag = &sums.tags[found];
        if (__builtin_expect(tag->rows++ == 0, 0))
            tag->centre = rows->y[i];
        vec s = (vec_all(rows->x[i]) - frames[found].first) * frames[found].inverse - 1;
        vec y = vec_all(rows->y[i]) - tag->centre, step, powers = vec_powers(s, &step);
        if (w)
            powers *= w[i];
        double *to = sums.powers + 2 * terms * found;
        NF_UNROLL_FEW
        for (size_t j = 0; j < terms; j += NF_LANES, powers *= step) {
            vec_store(to + j, vec_load(to + j) + powers);
            vec_store(to + terms + j, vec_load(to + terms + j) + y * powers);
        }
    }
}

static bool add_to_cells(const nf_cells *cells, const nf_rows *given, nf_cell_sums sums) {
    const nf_rows rows = *given;
    const nf_lookup lookup = cells->lookup;
    int32_t slots[NF_CELL_BLOCK + NF_LANES], cell[NF_CELL_BLOCK];
    nf_row_summary summary;
    if (!survey_rows(&lookup, &rows, slots, &summary))
        return false;
    nf_row_summary_merge(sums.summary, summary);
    find_cells(&lookup, &rows, slots, cell);
    if (cells->terms == 8 && !rows.w)
        add_powers(cells, &rows, NULL, cell, 8, sums);
    else
        add_powers(cells, &rows, rows.w, cell, cells->terms, sums);
    return true;
}
