/* Newton's method runs over a window's quadrature nodes as it would over its rows, so its cost does
 * not grow with the window. That is exact while a polynomial can follow the mean across each piece,
 * and a piece where it cannot is cut in two. Each step is a direct fit with the information as
 * weights, in a basis that is pivoted afresh, so it stays accurate however steep the link. */
#include "likelihood/newton.h"

#include "base/dispatch.h"
#include "local/estimate.h"

enum {
    MOST_COLD_STEPS = 100,
    MOST_WARM_STEPS = 12, /* a start that needs more was no better than a constant */
    MOST_RUNS = 512,      /* a crossing of the link, however steep, needs a few dozen */
    LEAST_TO_CONDENSE = 256
};

/* A step this small leaves an error of about half its square. */
static const double LAST_STEP = 1e-5;
/* After Chebyshev's correction, which costs far less than another step, it is about the cube. */
static const double LAST_CORRECTED_STEP = 5e-4;
/* Rounding may keep the step large at points of next to no weight. It is then enough that it is
 * this small both on average and at the target. */
static const double NEGLIGIBLE_STEP = 1e-10;
/* The variance changes by at most e^step, so a step of up to 1 always raises the likelihood. */
static const double SAFE_STEP = 1;
/* What one piece may add to the link. */
static const double PIECE_TOLERANCE = 1e-10;
static const double PIECE_TOLERANCE_WITH_PRIOR = 1e-7;
/* In bandwidths: 32 quadrature nodes follow a Gaussian to rounding over this. */
static const double WIDEST_GAUSSIAN_PIECE = 2;
/* Taylor coefficients that sum to more than this would round the link by over 1e-10. */
static const double LARGEST_START = 1e6;
/* A fit with a prior is no exact answer, and where outcomes are separated it is far steeper. */
static const double LARGEST_START_WITH_PRIOR = 1e9;

nf_code nf_newton_new(nf_run *run, const nf_plan *plan, nf_family family, size_t batch_size,
                      nf_newton_solver **newton) {
    nf_newton_solver *made;
    NF_NEW(run, made, 1);
    *made = (nf_newton_solver){.plan = plan,
                               .routines = NF_CHOOSE(run, &nf_link_routines),
                               .points = {.family = family, .data = &made->space.points}};
    *newton = made;
    return nf_batch_new(run, plan, batch_size, &made->batch);
}

nf_code nf_newton_begin_group(nf_run *run, nf_newton_solver *newton, size_t first) {
    nf_group *group = &newton->group;
    *group = nf_form_group(newton->plan, &newton->batch, first);
    group->widest_piece *= WIDEST_GAUSSIAN_PIECE / NF_WIDEST_GAUSSIAN_PIECE;
    /* The steps of even one target repay condensing, as many targets would. */
    if (group->rows_end - group->begin >= LEAST_TO_CONDENSE)
        group->distinct = NF_BATCH;
    newton->shared = 0;
    return nf_cut_shared_rows(run, newton->plan, group, &newton->space.runs);
}

static nf_code gather(nf_run *run, nf_newton_solver *newton, size_t target) {
    enum { OWN_COLUMNS = 7 };
    NF_TRY(nf_gather_window(run, newton->plan, &newton->group, &newton->batch, target,
                            &newton->space, &newton->shared));
    nf_link_points *points = &newton->points;
    size_t capacity = points->data->capacity;
    if (points->working.capacity != capacity) {
        NF_NEW(run, points->link, OWN_COLUMNS * capacity);
        points->variance = points->link + capacity;
        points->skew = points->variance + capacity;
        points->step = points->skew + capacity;
    }
    points->working = *points->data;
    points->working.mass = points->step + capacity;
    points->working.values = points->working.mass + capacity;
    return NF_OK;
}

static void evaluate(nf_newton_solver *newton) {
    newton->routines->evaluate(&newton->points, &newton->window, newton->link.terms,
                               newton->link.taylor);
}

static bool is_moderate(const nf_newton_solver *newton) {
    const nf_link_polynomial *link = &newton->link;
    double size = 0;
    for (int j = 0; j < link->terms; j++)
        size += fabs(link->taylor[j]);
    return size <= (newton->points.prior > 0 ? LARGEST_START_WITH_PRIOR : LARGEST_START);
}

/* Writes the same polynomial about the window's target; false if it is no start for that. */
static bool start_warm(nf_newton_solver *newton, int terms) {
    static const double FARTHEST_SHIFT = 0.5, MOST_GROWTH = 1.5;
    nf_link_polynomial *link = &newton->link;
    const nf_window *window = &newton->window;
    if (link->terms != terms)
        return false;
    double shift = (window->at - link->at) / link->scale, growth = window->scale / link->scale;
    if (!(shift <= FARTHEST_SHIFT && growth <= MOST_GROWTH))
        return false;
    double power = 1;
    for (int j = 0; j < terms; j++, power *= growth) {
        for (int k = terms - 2; k >= j; k--)
            link->taylor[k] += shift * link->taylor[k + 1];
        link->taylor[j] *= power;
    }
    link->at = window->at;
    link->scale = window->scale;
    return is_moderate(newton);
}

/* The best constant. */
static void start_cold(nf_newton_solver *newton, int terms) {
    nf_link_points *points = &newton->points;
    double count;
    nf_factor_window(newton->plan, points->data, &newton->window, 1, &newton->basis);
    newton->routines->project(points, points->data->values + points->data->capacity, 1, &count);
    double mean = fmax(DBL_MIN, count * nf_inverse_norm(&newton->basis, 0) + points->prior);
    if (points->family == NF_BINOMIAL)
        mean = fmin(1 - DBL_EPSILON, mean / (1 + 2 * points->prior));
    newton->link = (nf_link_polynomial){terms,
                                        newton->window.at,
                                        newton->window.scale,
                                        {nf_link(points->family, fmin(mean, DBL_MAX))}};
}

static bool is_resolved(const nf_newton_solver *newton, nf_piece piece) {
    /* A probability could go from 0 to 1 unseen between quadrature nodes whose links span more. */
    static const double WIDEST_CROSSING = 32;
    const double *x = newton->plan->job.rows.x;
    if (x[piece.begin] == x[piece.end - 1])
        return true;
    nf_link_spread spread =
        newton->routines->measure(&newton->points, &newton->plan->tree, &newton->basis, piece);
    double tolerance = newton->points.prior > 0 ? PIECE_TOLERANCE_WITH_PRIOR : PIECE_TOLERANCE;
    double clearance = NF_MAX(0, NF_MAX(spread.least, -spread.greatest));
    return spread.error <= tolerance &&
           (newton->points.family != NF_BINOMIAL ||
            spread.greatest - spread.least <= WIDEST_CROSSING * (1 + clearance));
}

/* A cut leaves nothing shared. */
static nf_code refine(nf_run *run, nf_newton_solver *newton) {
    nf_direct_space *space = &newton->space;
    for (size_t i = 0; i < space->pieces.count; i++) {
        if (is_resolved(newton, space->pieces.items[i]))
            continue;
        NF_TRY(nf_halve_piece(run, newton->plan, space, space->pieces.items[i]));
        newton->shared = 0;
    }
    return NF_OK;
}

/* From coefficients in the basis to those in u, in place. */
static void to_taylor(const nf_basis *basis, double *c) {
    for (int j = basis->terms - 2; j >= 0; j--)
        for (int k = j; k + 1 < basis->terms; k++)
            c[k] += basis->from_pivot[j] * c[k + 1];
}

/* The share of the step that surely raises the likelihood. Its slope only falls along the step, so
 * it has risen if the slopes halfway and at the end have a positive sum. A slope above the first
 * comes from quadrature nodes that cannot follow so long a step. */
static double safe_share(const nf_newton_solver *newton, double size, double first_slope) {
    if (size <= SAFE_STEP)
        return 1;
    double share = 1, slope = newton->routines->slope_after(&newton->points, share);
    while (share * size > SAFE_STEP && !(slope >= 0 && slope <= first_slope)) {
        double halfway = newton->routines->slope_after(&newton->points, share / 2);
        if (slope + halfway > 0 && slope <= halfway && halfway <= first_slope)
            break;
        share /= 2;
        slope = halfway;
    }
    return share;
}

/* Newton's step in the basis. Gives the slope of the log likelihood along it. */
static double find_step(const nf_newton_solver *newton, double *step) {
    const nf_points *working = &newton->points.working;
    newton->routines->project(&newton->points, working->values + working->capacity,
                              newton->basis.terms, step);
    return nf_ldl_solve(nf_gram_of(&newton->basis, newton->basis.terms), step);
}

/* Leaves the step in Taylor coefficients. */
static void add_step(nf_newton_solver *newton, double share, double *step) {
    to_taylor(&newton->basis, step);
    for (int j = 0; j < newton->basis.terms; j++)
        newton->link.taylor[j] += share * step[j];
}

typedef enum progress { MOVING, ARRIVED, LOST } progress;

static progress take_step(nf_newton_solver *newton) {
    nf_link_points *points = &newton->points;
    const nf_basis *basis = &newton->basis;
    double step[NF_MOST_TERMS], slope = find_step(newton, step);
    double size = newton->routines->lay_step(points, basis->terms, step);
    if (!isfinite(slope) || !isfinite(size))
        return LOST;
    double share = safe_share(newton, size, slope);
    add_step(newton, share, step);
    int deriv = newton->plan->job.deriv;
    if (size <= LAST_STEP ||
        (fabs(slope * nf_inverse_norm(basis, 0)) <= NEGLIGIBLE_STEP * NEGLIGIBLE_STEP &&
         fabs(step[deriv]) <= NEGLIGIBLE_STEP * (1 + fabs(newton->link.taylor[deriv]))))
        return ARRIVED;
    if (size <= LAST_CORRECTED_STEP && !newton->for_leverage) {
        newton->routines->bend(points);
        find_step(newton, step);
        add_step(newton, 1, step);
        return ARRIVED;
    }
    newton->routines->advance(points, share);
    return MOVING;
}

static nf_code climb(nf_run *run, nf_newton_solver *newton, size_t target, int most_steps,
                     bool *converged) {
    int terms = newton->link.terms;
    progress state = MOVING;
    evaluate(newton);
    for (int steps = 0;
         state == MOVING && steps < most_steps && newton->space.runs.count < MOST_RUNS;) {
        newton->routines->weigh(&newton->points);
        nf_factor_window(newton->plan, &newton->points.working, &newton->window, terms,
                         &newton->basis);
        NF_TRY(refine(run, newton));
        if (newton->shared) {
            state = take_step(newton);
            steps++;
            continue;
        }
        NF_TRY(gather(run, newton, target));
        if (!is_moderate(newton)) {
            start_cold(newton, terms);
            steps = 0;
        }
        evaluate(newton);
    }
    *converged = state == ARRIVED;
    return NF_OK;
}

/* Forgets the cuts that a search which went astray has made. */
static nf_code start_over(nf_run *run, nf_newton_solver *newton) {
    newton->shared = 0;
    return nf_cut_shared_rows(run, newton->plan, &newton->group, &newton->space.runs);
}

nf_code nf_newton_maximise(nf_run *run, nf_newton_solver *newton, size_t target, int terms,
                           double prior, bool *converged) {
    newton->window = nf_window_of(newton->plan, &newton->batch, target);
    newton->points.prior = prior;
    if (start_warm(newton, terms)) {
        NF_TRY(gather(run, newton, target));
        NF_TRY(climb(run, newton, target, MOST_WARM_STEPS, converged));
        if (*converged)
            return NF_OK;
        NF_TRY(start_over(run, newton));
    }
    NF_TRY(gather(run, newton, target));
    start_cold(newton, terms);
    NF_TRY(climb(run, newton, target, MOST_COLD_STEPS, converged));
    return *converged ? NF_OK : start_over(run, newton);
}

double nf_newton_leverage(const nf_newton_solver *newton) {
    double coefficients[NF_MOST_TERMS];
    return nf_link_variance(newton->points.family, newton->link.taylor[0]) *
           nf_solve_weights(&newton->basis, newton->basis.terms, 0, coefficients);
}
