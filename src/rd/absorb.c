#include "rd/absorb.h"

#include "linalg/products.h"
#include "linalg/symmetric.h"
#include "partial/effects.h"

/* A term is left out if the levels and the terms before it explain all but this share of it. */
static const double LEAST_OWN_SHARE = 1e-10;
/* The degree of the polynomials over whole sides. */
enum { WHOLE_SIDE_DEGREE = 4 };

/* Over the rows that have weight in either fit. Its terms are the left polynomials, the right ones
 * and any covariates, one column after another. */
typedef struct regression {
    size_t rows, split, terms, polynomials;
    uint32_t *row; /* in the design; the first `split` are on the left */
    double *weight, *raw, *within;
    nf_effects effects;
    nf_matrix gram; /* of `within`, factored */
} regression;

/* Leaves each column's residuals from the levels. */
static nf_code sweep(nf_run *run, const regression *self, double *columns, size_t width) {
    const nf_effects *effects = &self->effects;
    const nf_block *mark = nf_mark(run);
    nf_lanes *levels;
    NF_NEW(run, levels, effects->levels);
    for (size_t first = 0; first < width; first += NF_BLOCK) {
        size_t lanes = NF_MIN(width - first, NF_BLOCK);
        double *block = columns + first * self->rows;
        memset(levels, 0, effects->levels * sizeof *levels);
        for (size_t set = 0; set < effects->sets; set++)
            for (size_t i = 0; i < self->rows; i++)
                for (size_t k = 0, level = nf_level_of(effects, set, i); k < lanes; k++)
                    levels[level][k] += self->weight[i] * block[k * self->rows + i];
        NF_TRY(nf_effects_solve(run, effects, levels));
        for (size_t set = 0; set < effects->sets; set++)
            for (size_t i = 0; i < self->rows; i++)
                for (size_t k = 0, level = nf_level_of(effects, set, i); k < lanes; k++)
                    block[k * self->rows + i] -= levels[level][k];
    }
    nf_release(run, mark);
    return NF_OK;
}

/* About its first value, so that a constant is exactly 0. */
static void take_column(const regression *self, const double *column, double *taken) {
    for (size_t i = 0; i < self->rows; i++)
        taken[i] = column[self->row[i]] - column[self->row[0]];
}

static nf_code lay_out(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fits,
                       size_t covariates, regression *self) {
    size_t most = fits[NF_LEFT].basis.count + fits[NF_RIGHT].basis.count;
    *self = (regression){.polynomials = fits[NF_LEFT].basis.terms + fits[NF_RIGHT].basis.terms};
    self->terms = self->polynomials + covariates;
    NF_NEW(run, self->row, most);
    NF_NEW(run, self->weight, most);
    for (const nf_rd_polynomial *fit = fits; fit < fits + NF_SIDES; fit++) {
        self->split = self->rows;
        for (size_t i = 0; i < fit->basis.count; i++) {
            self->row[self->rows] = (uint32_t)(fit->rows.begin + i);
            /* Each side's kernel is K(u) / h. */
            self->weight[self->rows] = fit->basis.weight[i] * (fits->bandwidth / fit->bandwidth);
            self->rows += fit->basis.weight[i] > 0;
        }
    }
    NF_NEW(run, self->raw, self->terms * self->rows);
    memset(self->raw, 0, self->polynomials * self->rows * sizeof *self->raw);
    double *column = self->raw;
    for (const nf_rd_polynomial *fit = fits; fit < fits + NF_SIDES; fit++) {
        nf_range own =
            fit == fits ? (nf_range){0, self->split} : (nf_range){self->split, self->rows};
        for (size_t j = 0; j < fit->basis.terms; j++, column += self->rows)
            for (size_t i = own.begin; i < own.end; i++)
                column[i] = fit->basis.value[j][self->row[i] - fit->rows.begin];
    }
    for (size_t j = 0; j < covariates; j++, column += self->rows)
        take_column(self, design->columns[design->outcomes + j], column);
    return NF_OK;
}

static nf_code regress(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fits,
                       size_t covariates, regression *self) {
    NF_TRY(lay_out(run, design, fits, covariates, self));
    size_t rows = self->rows, terms = self->terms;
    const double *labels[NF_MAX_ABSORBED];
    for (size_t set = 0; set < design->absorbed; set++) {
        double *own;
        NF_NEW(run, own, rows);
        for (size_t i = 0; i < rows; i++)
            own[i] = design->levels[set][self->row[i]];
        labels[set] = own;
    }
    NF_TRY(nf_effects_prepare(run, labels, design->absorbed, rows, &self->effects));
    NF_TRY(nf_effects_weigh(run, self->weight, &self->effects));
    NF_NEW(run, self->within, terms * rows);
    memcpy(self->within, self->raw, terms * rows * sizeof *self->raw);
    NF_TRY(sweep(run, self, self->within, terms));

    double *least_pivot;
    NF_NEW(run, least_pivot, terms * (terms + 1));
    self->gram = (nf_matrix){least_pivot + terms, terms, terms};
    for (size_t j = 0; j < terms; j++) {
        const double *raw = self->raw + j * rows;
        least_pivot[j] = LEAST_OWN_SHARE * nf_sum_products(self->weight, raw, raw, rows);
        for (size_t k = 0; k <= j; k++)
            nf_matrix_row(self->gram, j)[k] = nf_sum_products(self->weight, self->within + j * rows,
                                                              self->within + k * rows, rows);
    }
    nf_ldl_factor(self->gram, least_pivot);
    return NF_OK;
}

static void find_coefficients(const regression *self, const double *values, double *coefficients) {
    for (size_t j = 0; j < self->terms; j++)
        coefficients[j] =
            nf_sum_products(self->weight, self->within + j * self->rows, values, self->rows);
    nf_ldl_solve(self->gram, coefficients);
}

static double weighted_mean(const regression *self, const double *values) {
    double total = 0;
    for (size_t i = 0; i < self->rows; i++)
        total += self->weight[i];
    return nf_dot(self->weight, values, self->rows) / total;
}

/* The effects that are taken out average 0. A column that they explain becomes a constant. */
static nf_code remove_from(nf_run *run, const regression *self, const double *column,
                           double *cleaned) {
    const nf_block *mark = nf_mark(run);
    size_t rows = self->rows;
    double *values, coefficients[NF_SIDES * (WHOLE_SIDE_DEGREE + 1)];
    NF_NEW(run, values, rows);
    take_column(self, column, values);
    double mean = weighted_mean(self, values);
    double before = nf_sum_products(self->weight, values, values, rows);
    find_coefficients(self, values, coefficients);
    NF_TRY(sweep(run, self, values, 1));
    bool varies = nf_sum_products(self->weight, values, values, rows) > LEAST_OWN_SHARE * before;
    for (size_t j = 0; j < self->terms; j++) {
        nf_add_multiple(values, coefficients[j], self->raw + j * rows, rows);
        nf_add_multiple(values, -coefficients[j], self->within + j * rows, rows);
    }
    double level = column[self->row[0]] + mean, excess = weighted_mean(self, values);
    for (size_t i = 0; i < rows; i++)
        cleaned[self->row[i]] = varies ? level + (values[i] - excess) : level;
    nf_release(run, mark);
    return NF_OK;
}

/* Each level takes a degree of freedom from the residuals, except that a level within one cluster
 * takes none from that cluster's sum. A lone row has no weight in any estimate. */
static nf_code enlarge_residuals(nf_run *run, const regression *self, nf_rd_design *design) {
    double spent = 0, lone = 0;
    for (size_t set = 0; set < self->effects.sets; set++) {
        const nf_groups *levels = &self->effects.set[set];
        for (size_t level = 0; level < levels->count; level++) {
            const uint32_t *first = levels->members + levels->first[level];
            size_t size = levels->first[level + 1] - levels->first[level];
            bool nested = design->cluster;
            for (size_t i = 1; nested && i < size; i++)
                nested = design->cluster[self->row[first[i]]] == design->cluster[self->row[*first]];
            lone += set == 0 && size == 1;
            spent += size > 1 && !nested;
        }
    }
    double rows = (double)self->rows - lone;
    design->enlargement = sqrt(rows / (rows - spent));
    return rows > spent ? NF_OK
                        : nf_fail(run, NF_BAD_DATA,
                                  "absorb has %zu levels in %zu rows, which leaves none to "
                                  "estimate the effect from",
                                  self->effects.levels, self->rows);
}

nf_code nf_rd_remove_effects(nf_run *run, nf_rd_design *design) {
    size_t width = design->outcomes + design->covariates;
    const double **columns;
    double *cleaned;
    NF_NEW(run, columns, width);
    NF_NEW(run, cleaned, width * design->n);
    const nf_block *mark = nf_mark(run);
    nf_rd_design even = *design;
    even.kernel = NF_UNIFORM;
    double reach = 2 * fmax(nf_rd_extent(design, NF_LEFT), nf_rd_extent(design, NF_RIGHT));
    nf_rd_polynomial fits[NF_SIDES];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        int degree = WHOLE_SIDE_DEGREE;
        while (degree && !nf_rd_supports(design, design->rows[side], degree))
            degree--;
        NF_TRY(
            nf_rd_polynomial_fit(run, &even, side, design->rows[side], reach, degree, &fits[side]));
    }
    regression whole;
    NF_TRY(regress(run, design, fits, 0, &whole));
    for (size_t j = 0; j < width; j++) {
        columns[j] =
            memcpy(cleaned + j * design->n, design->columns[j], design->n * sizeof *cleaned);
        NF_TRY(remove_from(run, &whole, design->columns[j], cleaned + j * design->n));
    }
    design->columns = columns;
    NF_TRY(enlarge_residuals(run, &whole, design));
    nf_release(run, mark);
    return NF_OK;
}

static void find_slopes(const regression *self, const nf_rd_design *design, double *values,
                        double *coefficients, double *slope) {
    for (size_t outcome = 0; outcome < design->outcomes; outcome++) {
        take_column(self, design->columns[outcome], values);
        find_coefficients(self, values, coefficients);
        for (size_t j = self->polynomials; j < self->terms; j++)
            *slope++ = nf_matrix_row(self->gram, j)[j] > 0 ? coefficients[j] : NAN;
    }
}

nf_code nf_rd_absorb(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fits,
                     double *const *weights, double *slope) {
    static const double ROUNDING = 1e-5;
    const nf_block *mark = nf_mark(run);
    regression local;
    NF_TRY(regress(run, design, fits, design->covariates, &local));
    size_t rows = local.rows;
    double *contrast, *wanted;
    NF_NEW(run, contrast, rows);
    NF_NEW(run, wanted, 2 * local.terms);
    double *solved = wanted + local.terms;
    if (slope)
        find_slopes(&local, design, contrast, solved, slope);

    for (size_t i = 0; i < rows; i++)
        contrast[i] = i < local.split ? -weights[NF_LEFT][local.row[i] - fits[NF_LEFT].rows.begin]
                                      : weights[NF_RIGHT][local.row[i] - fits[NF_RIGHT].rows.begin];
    for (size_t j = 0; j < local.terms; j++)
        solved[j] = wanted[j] =
            j < local.polynomials ? nf_dot(local.raw + j * rows, contrast, rows) : 0;
    nf_ldl_solve(local.gram, solved);
    memset(contrast, 0, rows * sizeof *contrast);
    for (size_t j = 0; j < local.terms; j++)
        nf_add_multiple(contrast, solved[j], local.within + j * rows, rows);
    nf_multiply(contrast, contrast, local.weight, rows);

    double size = 0, missed = 0;
    for (size_t j = 0; j < local.polynomials; j++) {
        size += fabs(wanted[j]);
        missed += fabs(nf_dot(local.raw + j * rows, contrast, rows) - wanted[j]);
    }
    if (!(missed <= ROUNDING * size))
        return nf_fail(run, NF_BAD_DATA,
                       "the effect cannot be told from the levels of absorb: near the cutoff, too "
                       "few of them have rows on both sides, or at different x");
    for (size_t i = 0; i < rows; i++) {
        nf_side side = i < local.split ? NF_LEFT : NF_RIGHT;
        weights[side][local.row[i] - fits[side].rows.begin] =
            side == NF_LEFT ? -contrast[i] : contrast[i];
    }
    nf_release(run, mark);
    return NF_OK;
}
