/* The one table of options. An option has an entry for each form of value that it takes. */
#ifndef NF_API_OPTION_TABLE_H
#define NF_API_OPTION_TABLE_H

#include "nearfit.h"

typedef enum nf_option_kind {
    WHOLE, /* int */
    REAL,  /* double */
    LIST,  /* nf_list */
    WORD,  /* int: which of the words */
    WORDS  /* int: a bit for each word but the last, which is "none" */
} nf_option_kind;

typedef struct nf_option_range {
    double least, greatest;
    const char *description;
    bool may_be_missing;
    bool hides_words; /* the description already names them */
} nf_option_range;

typedef struct nf_option {
    nf_option_info info;
    size_t offset;
    nf_option_kind kind;
    const nf_option_range *range;
    int first_word;      /* the value that the first word stands for */
    const char *offered; /* the words that a refusal lists, if the computation refuses the rest */
} nf_option;

extern const nf_option NF_OPTIONS[];
extern const size_t NF_OPTION_COUNT;

#endif
