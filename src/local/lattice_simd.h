/* The pass over unsorted rows for local/lattice.h. */
#include "base/vector.h"
#include "local/boxes.h"
#include "local/lattice.h"

static const double ROUNDER = 0x1.8p52;

typedef struct placed_rows {
    double s[NF_CELL_BLOCK], y[NF_CELL_BLOCK];
    int64_t offset[NF_CELL_BLOCK]; /* of the cell's sums */
} placed_rows;

/* Gives the greatest |s|. */
NF_INLINE double place_rows(const nf_steps *given, const nf_rows *rows, double level,
                            placed_rows *placed, survey *seen) {
    const nf_steps steps = *given;
    vec farthest = {0};
    const double *x = rows->x, *y = rows->y;
    for (size_t i = 0, count = rows->n; i < count; i += NF_LANES) {
        vec own_x = vec_load_some(x + i, count - i, x[0]),
            own_y = vec_load_some(y + i, count - i, level);
        survey_rows(seen, own_x, own_y);
        vec_store(placed->y + i, own_y - level);
        vec place = (own_x - steps.origin) * steps.scale;
        place = vec_min(vec_max(place, vec_all(steps.least)), vec_all(steps.greatest));
        vec step = vec_floor(place), past = (place - step) - steps.upper;
        vec within = (steps.first_cells - 0.5) + steps.slope[0] * vec_min(past, vec_all(0)) +
                     steps.slope[1] * vec_max(past, vec_all(0));
        vec part = within + ROUNDER, s = within - (part - ROUNDER);
        ivec offset =
            ((ivec)(part + step * steps.cells) - (ivec)vec_all(ROUNDER)) * NF_LATTICE_STRIDE;
        vec_store(placed->s + i, s);
        memcpy(placed->offset + i, &offset, sizeof offset);
        farthest = vec_max(vec_abs(s), farthest);
    }
    return vec_greatest(farthest);
}

static void recount_doubtful_rows(const nf_lattice *lattice, nf_rows rows,
                                  const placed_rows *placed, int32_t *entered) {
    for (size_t i = 0; i < rows.n; i++) {
        if (!(fabs(placed->s[i]) > 0.5 - lattice->steps.doubt))
            continue;
        size_t cell = (size_t)placed->offset[i] / NF_LATTICE_STRIDE;
        nf_range counted = nf_windows_of_cell(lattice, cell);
        nf_range right = nf_windows_of_row(lattice, cell, rows.x[i]);
        entered[counted.begin]--, entered[counted.end]++;
        entered[right.begin]++, entered[right.end]--;
    }
}

NF_INLINE void add_placed(const placed_rows *placed, const nf_rows *rows, const double *w,
                          const nf_lattice_table *table) {
    double *sums = table->powers;
    for (size_t i = 0, count = rows->n; i < count; i += NF_LANES) {
        fetch_ahead(rows, i);
        double *to[NF_LANES];
        NF_UNROLL
        for (size_t lane = 0; lane < NF_LANES; lane++)
            to[lane] = sums + placed->offset[i + lane];
        add_powers_of_rows(to, NF_LATTICE_POWERS, vec_load(placed->s + i), placed->y + i,
                           load_weights(w, i, count));
    }
    for (size_t i = 0; w && i < rows->n; i++)
        table->rows[(size_t)placed->offset[i] / NF_LATTICE_STRIDE]++;
}

NF_INLINE bool add_block(const nf_lattice *lattice, const nf_rows *rows, nf_lattice_table *table) {
    double before = table->summary.rows;
    if (before == 0)
        table->level = rows->y[0];
    placed_rows placed;
    survey seen = begin_survey();
    double farthest = place_rows(&lattice->steps, rows, table->level, &placed, &seen);
    if (!end_survey(seen, rows, &table->summary))
        return false;
    if (farthest > 0.5 - lattice->steps.doubt)
        recount_doubtful_rows(lattice, *rows, &placed, table->entered);
    for (size_t i = 0; before < (double)(4 * lattice->boxes) && i < rows->n; i++)
        table->sample[(size_t)placed.offset[i] / NF_LATTICE_STRIDE] = rows->y[i];
    add_placed(&placed, rows, rows->w, table);
    return true;
}

static bool add_to_lattice(const nf_lattice *lattice, const nf_rows *given,
                           nf_lattice_table *table) {
    const nf_rows rows = *given;
    if (rows.w)
        return add_block(lattice, &rows, table);
    return add_block(lattice, &(nf_rows){rows.n, rows.x, .y = rows.y}, table);
}

/* `cell` is the pattern's first. */
static void carry_to_box(const nf_lattice *lattice, const nf_lattice_table *table, size_t cell,
                         const nf_box_of_cells *box, double centre, double *sums) {
    enum { VECTORS = NF_BOX_STRIDE / NF_LANES };
    vec of_w[VECTORS] = {0}, of_y[VECTORS] = {0};
    for (size_t k = box->begin; k < box->end; k++) {
        const double *powers = table->powers + (cell + k) * NF_LATTICE_STRIDE;
        const double *to_box = lattice->to_box + k * NF_LATTICE_POWERS * NF_BOX_STRIDE;
        if (powers[0] == 0)
            continue;
        NF_UNROLL
        for (size_t j = 0; j < NF_LATTICE_POWERS; j++, to_box += NF_BOX_STRIDE) {
            NF_UNROLL
            for (size_t v = 0; v < VECTORS; v++) {
                of_w[v] += powers[j] * vec_load(to_box + v * NF_LANES);
                of_y[v] += powers[NF_LATTICE_POWERS + j] * vec_load(to_box + v * NF_LANES);
            }
        }
    }
    NF_UNROLL
    for (size_t v = 0; v < VECTORS; v++) {
        vec_store(sums + v * NF_LANES, of_w[v]);
        vec_store(sums + NF_BOX_STRIDE + v * NF_LANES, of_y[v] + (table->level - centre) * of_w[v]);
    }
}

static void fit_from_boxes(const nf_plan *plan, nf_batch *batch) {
    const solver constants = prepare_solver(plan);
    for (size_t first = 0; first < batch->count; first += NF_LANES) {
        vec moments[3 * NF_MOST_TERMS];
        frame local;
        sum_boxes(plan, batch, first, &local, moments);
        solve_targets(plan, &constants, moments, &local, batch, first);
    }
}
