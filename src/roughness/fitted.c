/* What is read from a fitted model, in the user's units. */
#include "roughness/roughness.h"

#include <math.h>

#include "base/distributions.h"
#include "roughness/taylor.h"

double nf_derivative_factor(const nf_roughness *model, int deriv) {
    return model->y_unit * nf_factorial(deriv) / pow(model->x_unit, deriv);
}

nf_code nf_fitted_curve(nf_run *run, const nf_roughness *model, int deriv, nf_profile *curve) {
    size_t count = model->mesh.count, order = (size_t)model->order;
    double *values;
    NF_TRY(nf_mesh_profile(run, &model->mesh, &values, curve));
    for (int k = deriv; k < deriv + 2; k++, values += count) {
        double factor = nf_derivative_factor(model, k), origin = k ? 0 : model->y_origin;
        for (size_t i = 0; i < count; i++)
            values[i] =
                k < model->order ? origin + factor * model->state[i * order + (size_t)k] : 0;
    }
    curve->slope = curve->value + count;
    if (deriv + 1 >= model->order)
        return nf_profile_smoothen(run, curve);
    curve->slope_before = curve->slope[0], curve->slope_after = curve->slope[count - 1];
    return NF_OK;
}

nf_code nf_fitted_noise(nf_run *run, const nf_roughness *model, nf_profile *noise) {
    double *values;
    NF_TRY(nf_mesh_profile(run, &model->mesh, &values, noise));
    for (size_t i = 0; i < model->mesh.count; i++)
        values[i] = model->noise[i] * model->y_unit * model->y_unit;
    return NF_OK;
}

nf_code nf_noise_df(nf_run *run, const nf_roughness *model, nf_profile *df) {
    double *values;
    NF_TRY(nf_mesh_profile(run, &model->mesh, &values, df));
    for (size_t i = 0; i < model->mesh.count; i++) {
        double local_df = 2 / (model->log_noise_variance[i] + DBL_EPSILON);
        values[i] = fmax(1, fmin(model->residual_df, fmax(3, local_df)));
    }
    return NF_OK;
}

double nf_unseen_variance(const nf_roughness *model, size_t node, int deriv, double distance) {
    if (deriv >= model->order)
        return INFINITY;
    double added[NF_MOST_ORDER][NF_MOST_ORDER], unit = nf_derivative_factor(model, deriv);
    nf_disturbance(model->order, fmin(distance / model->x_unit, 1e15), added);
    return unit * unit * model->roughness[node] * added[deriv][deriv];
}
