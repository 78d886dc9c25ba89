/* Serial correlation of the errors. */
#ifndef NF_VARIANCE_SERIAL_H
#define NF_VARIANCE_SERIAL_H

#include "variance/groups.h"
#include "variance/residuals.h"
#include "variance/sites.h"

typedef struct nf_serial {
    double correlation; /* of successive periods */
    double inflation;   /* the variance of a long sum, over what independence would give */
    double df;          /* of that estimate */
} nf_serial;

/* What contrasts between nearby sites show, with no fit that could have absorbed the correlation
 * or mistaken signal for it. */
typedef struct nf_serial_sign {
    bool suspect; /* independent errors about a smooth curve are unlikely to give these contrasts */
    double multiplier; /* a first guess at the long-run variance over nf_site_noise */
} nf_serial_sign;

nf_code nf_serial_look(nf_run *run, const nf_sites *sites, double least_noise,
                       nf_serial_sign *sign);

/* From the residuals, pooled by period: an AR(1) filter, then Bartlett's window on what it leaves
 * (Andrews and Monahan 1992). A fit along the series takes its lowest frequencies out of the
 * residuals; `absorbed` is that fit's degrees of freedom, or 0. */
nf_code nf_serial_measure(nf_run *run, const nf_rows *rows, const double *residual,
                          const nf_groups *periods, double absorbed, nf_serial *serial);

/* The inflation for a smoother that averages over about `periods`. */
double nf_serial_inflation(const nf_serial *serial, double periods);

#endif
