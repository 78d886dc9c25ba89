/* What the names of options, columns and facts stand for. */
#ifndef NF_BASE_VOCABULARY_H
#define NF_BASE_VOCABULARY_H

#include "nearfit.h"

typedef struct nf_term {
    const char *name;
    nf_role role;
    nf_unit unit;
} nf_term;

/* A name that is not listed has no role and no unit. */
nf_term nf_term_for(const char *name);

#endif
