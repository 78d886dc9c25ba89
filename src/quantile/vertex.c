#include "quantile/vertex.h"

#include <math.h>
#include <string.h>

/* The rounding of y itself also keeps rows off an exact polynomial. At first this allows 8ε |y|. */
static const double LEVEL_SHARE = 0x1p-9;

static void interpolate(const nf_vertex *vertex, const double *values, nf_newton_form *form) {
    memcpy(form->node, vertex->x, sizeof form->node);
    memcpy(form->coefficient, values, sizeof form->coefficient);
    for (int order = 1; order < vertex->terms; order++)
        for (int j = vertex->terms - 1; j >= order; j--)
            form->coefficient[j] = (form->coefficient[j] - form->coefficient[j - 1]) /
                                   ((form->node[j] - form->node[j - order]) * vertex->scale);
}

/* The value less the polynomial at origin + offset. */
static double residual(const nf_vertex *vertex, const nf_newton_form *form, double value,
                       double origin, double offset) {
    double rise = 0;
    for (int j = vertex->terms - 1; j > 0; j--)
        rise =
            (rise + form->coefficient[j]) * ((origin - form->node[j - 1] + offset) * vertex->scale);
    return value - form->coefficient[0] - rise;
}

void nf_vertex_update(nf_vertex *vertex, bool moved) {
    interpolate(vertex, vertex->jitter, &vertex->of_jitter);
    double spread = 0;
    for (int j = 0; j < vertex->terms; j++) {
        double product = 1, apart = fabs(vertex->y[j] - vertex->y[0]);
        for (int k = 0; k < vertex->terms; k++)
            product *= k == j ? 1 : (vertex->x[j] - vertex->x[k]) * vertex->scale;
        vertex->lagrange[j] = 1 / product;
        spread = apart > spread ? apart : spread;
    }
    if (!moved)
        return;
    interpolate(vertex, vertex->y, &vertex->of_y);
    vertex->zero = vertex->slack * (spread + LEVEL_SHARE * fabs(vertex->y[0]));
}

double nf_vertex_derivative(const nf_vertex *vertex, double at, int order) {
    double taylor[NF_VERTEX_TERMS] = {0};
    for (int j = vertex->terms - 1; j >= 0; j--) {
        double offset = (at - vertex->of_y.node[j]) * vertex->scale;
        for (int k = order; k > 0; k--)
            taylor[k] = taylor[k] * offset + taylor[k - 1];
        taylor[0] = taylor[0] * offset + vertex->of_y.coefficient[j];
    }
    for (int k = 1; k <= order; k++)
        taylor[order] *= k * vertex->scale;
    return taylor[order] + 0.0; /* never -0 */
}

double nf_vertex_distance(const nf_vertex *vertex, const nf_vertex *other, double low,
                          double high) {
    /* The gap is the polynomial through this vertex's residuals from the other. */
    double gaps[NF_VERTEX_TERMS] = {0};
    for (int j = 0; j < vertex->terms; j++) {
        gaps[j] = residual(other, &other->of_y, vertex->y[j], vertex->x[j], 0);
        if (fabs(gaps[j]) <= other->zero)
            gaps[j] = NF_INFINITESIMAL *
                      residual(other, &other->of_jitter, vertex->jitter[j], vertex->x[j], 0);
    }
    nf_newton_form gap;
    interpolate(vertex, gaps, &gap);
    /* A line is greatest at an end. Degree p stays within √2 of its greatest
     * size at 2p + 1 Chebyshev points (Ehlich and Zeller 1964). */
    int steps = vertex->terms > 2 ? 2 * (vertex->terms - 1) : 1;
    double greatest = 0, turn = steps > 1 ? cos(M_PI / steps) : -1, point = 1, before = turn;
    for (int i = 0; i <= steps; i++) {
        double size = fabs(residual(vertex, &gap, 0, low, (high - low) * (1 + point) / 2));
        greatest = size <= greatest ? greatest : size;
        double next = 2 * turn * point - before;
        before = point;
        point = next;
    }
    return steps > 1 ? M_SQRT2 * greatest : greatest;
}
