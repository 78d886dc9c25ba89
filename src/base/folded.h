/* The folded normal distribution: that of |error| for a normal estimate with a bias. */
#ifndef NF_BASE_FOLDED_H
#define NF_BASE_FOLDED_H

/* A level, with the normal quantiles that bracket every folded one. */
typedef struct nf_folded {
    double miss; /* 1 - level */
    double one_sided, two_sided;
} nf_folded;

nf_folded nf_folded_at(double level);

/* P(|error| > size). An estimate's own size gives the p-value of "it is 0". */
double nf_folded_tail(double size, double se, double bias);

/* The size that |error| stays within, at the level: half of the interval. */
double nf_folded_reach(const nf_folded *level, double se, double bias);

#endif
