/* The vectorised loops over one target's window, built once for each instruction set. */
#ifndef NF_SURFACE_LOOPS_H
#define NF_SURFACE_LOOPS_H

#include "base/dispatch.h"
#include "surface/surface.h"
#include "surface/terms.h"

typedef struct nf_stretch {
    uint32_t begin, end;
} nf_stretch;

/* Where distances are measured from. */
typedef struct nf_centre {
    const nf_kd_tree *tree;
    double at[NF_AXES];
    double per_unit[NF_AXES]; /* 0 on an axis that adds no distance */
} nf_centre;

/* Stretches of rows that hold all those within a squared distance `outer`. */
typedef struct nf_cover {
    double inner, outer;
    nf_stretch *all, *rim; /* rows of `all` that are not in `rim` are nearer than `inner` */
    size_t all_count, rim_count;
    size_t rows, rim_rows;
} nf_cover;

/* Rows are weighed into a batch and summed from it. In one loop, the sums would wait on the
 * kernel's square root; apart, both run at full speed. */
enum { NF_WEIGHED_ROWS = 256, NF_WEIGHED_ROOM = NF_WEIGHED_ROWS + 2 * NF_OVERREAD };

typedef struct nf_weighed_rows {
    _Alignas(64) double w[NF_WEIGHED_ROOM], y[NF_WEIGHED_ROOM];
    double u[NF_AXES][NF_WEIGHED_ROOM];
    size_t count;
    size_t stretch, row; /* where the next batch starts */
    size_t carrying;     /* in all batches so far */
} nf_weighed_rows;

/* One target's window. Its polynomial is in u = (x - at) × per_radius. */
typedef struct nf_ball {
    nf_centre centre;
    nf_cover cover;
    nf_kernel kernel;
    double edge; /* the greatest squared distance that carries weight */
    double per_squared_radius;
    double per_radius[NF_AXES];
    nf_weighed_rows *batch; /* working space, too large for the caller's stack */
} nf_ball;

/* Σ w K m(u) and Σ w K m(u) (y - origin) over the monomials m, in nested order. */
typedef struct nf_moments {
    double gram[NF_MOST_MOMENTS], response[NF_SURFACE_TERMS];
    double origin; /* the y of a row that carries weight */
    size_t rows;
} nf_moments;

enum { NF_MATRIX_WIDTH = 40 }; /* NF_SURFACE_TERMS in whole vectors */

typedef struct nf_spread {
    double squares, variance, fourth; /* Σ ℓ², Σ ℓ² v and Σ ℓ⁴ */
} nf_spread;

/* The rows of a window that carry weight, side by side. Each column is padded. */
typedef struct nf_gathered {
    size_t count;
    double *row; /* its index in the tree */
    double *w;   /* w K */
} nf_gathered;

typedef struct nf_blended {
    double mean, weight;
} nf_blended;

typedef struct nf_surface_loops {
    /* Fills in the cover for its own inner and outer. */
    void (*cover)(const nf_centre *centre, nf_cover *cover);
    /* Lists the squared distances from inner to outer, and gives their number. */
    size_t (*distances)(const nf_centre *centre, const nf_cover *cover, double *listed,
                        size_t *nearer);
    /* The value at `rank` among such a list, which it may reorder. `spare` is as long. */
    double (*select)(double *listed, double *spare, size_t count, size_t rank, double low,
                     double high);
    void (*sum)(const nf_ball *ball, const double *w, const double *y, int degree,
                nf_moments *moments);
    /* Inverts a positive definite matrix in place, and gives its pivots. */
    void (*invert)(double matrix[][NF_MATRIX_WIDTH], int size, double *pivots);
    /* For ℓ = w K × a polynomial with the given coefficients, in nested order. */
    nf_spread (*spread)(const nf_ball *ball, const double *w, const double *v, int degree,
                        const double *coefficients);
    void (*gather)(const nf_ball *ball, const double *w, nf_gathered *rows);
    /* Σ w a b, to += factor × from, and to = factor × a × b, over padded columns. */
    double (*dot)(const double *w, const double *a, const double *b, size_t count);
    void (*add)(double *to, double factor, const double *from, size_t count);
    void (*multiply)(double *to, double factor, const double *a, const double *b, size_t count);
    /* Replaces each link by y less its mean, and gives its variance. */
    void (*link)(nf_family family, const double *y, double *link, double *variance, size_t count);
    nf_blended (*blend)(const nf_field *field, const double at[NF_AXES]);
} nf_surface_loops;

extern NF_DECLARE_SETS(const nf_surface_loops, nf_surface_loops);

static inline const nf_surface_loops *nf_choose_surface_loops(const nf_run *run) {
    return NF_CHOOSE(run, &nf_surface_loops);
}

#endif
