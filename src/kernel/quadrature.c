#include "kernel/quadrature.h"

#include <math.h>

#include "kernel/kernel.h"

/* The positive roots of the Legendre polynomial of degree 20, and their weights. */
static const struct {
    double root, weight;
} RULE[NF_PANEL_NODES / 2] = {
    {0.07652652113349734, 0.15275338713072584}, {0.22778585114164507, 0.14917298647260374},
    {0.37370608871541955, 0.14209610931838204}, {0.5108670019508271, 0.13168863844917664},
    {0.636053680726515, 0.11819453196151841},   {0.7463319064601508, 0.10193011981724044},
    {0.8391169718222188, 0.08327674157670475},  {0.912234428251326, 0.06267204833410907},
    {0.9639719272779138, 0.04060142980038694},  {0.9931285991850949, 0.017614007139152118},
};

void nf_gauss_panel(double lower, double upper, double node[NF_PANEL_NODES],
                    double weight[NF_PANEL_NODES]) {
    double half = (upper - lower) / 2, centre = lower + half;
    for (size_t i = 0; i < NF_PANEL_NODES / 2; i++) {
        size_t left = NF_PANEL_NODES / 2 - 1 - i, right = NF_PANEL_NODES / 2 + i;
        node[left] = centre - half * RULE[i].root;
        node[right] = centre + half * RULE[i].root;
        weight[left] = weight[right] = half * RULE[i].weight;
    }
}

size_t nf_kernel_panels(nf_kernel kernel, double lower, double upper,
                        double edge[NF_KERNEL_PANELS + 1]) {
    /* A compact kernel is one polynomial on either side of 0. */
    int per_side = kernel == NF_GAUSSIAN ? NF_KERNEL_PANELS / 2 : 1;
    double reach = NF_KERNEL_SHAPES[kernel].reach;
    size_t panels = 0;
    edge[0] = fmax(lower, -reach);
    for (int i = 1 - per_side; i <= per_side; i++) {
        double cut = fmin(upper, i * reach / per_side);
        if (cut > edge[panels])
            edge[++panels] = cut;
    }
    return panels;
}
