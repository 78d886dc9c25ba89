/* The rows of a density in two short forms: points for the local sums, and clumps for the model. */
#ifndef NF_DENSITY_CLUMPS_H
#define NF_DENSITY_CLUMPS_H

#include "local/local.h"

/* Neighbouring rows, or all those of one x value. */
typedef struct nf_clump {
    double least, greatest;
    double left, right; /* of the stretch that they stand for; see density/rounding.h */
    double rows, weight, squared_weight;
    double tied; /* the rows at `least` */
} nf_clump;

typedef struct nf_clumps {
    size_t count;
    nf_clump *items; /* ascending */
    nf_rows points;  /* the rows themselves, or two for each clump that have its moments */
    double rows, weight, squared_weight;
} nf_clumps;

/* Sums up the items. */
void nf_total_clumps(nf_clumps *clumps);

/* By sorting, so that the points are the rows. */
nf_code nf_clumps_by_sorting(nf_run *run, const nf_data *data, nf_clumps *clumps);

/* The first clump whose greatest x is not below this. */
size_t nf_clump_from(const nf_clumps *clumps, double x);

/* How far one has to go from x to pass so many rows, or all. */
double nf_distance_to_rows(const nf_clumps *clumps, double x, double rows);

#endif
