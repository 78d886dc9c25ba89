/* Tells by their first bytes the files that are not text. */
#ifndef CLI_READ_SIGNATURES_H
#define CLI_READ_SIGNATURES_H

#include "support/text.h"

typedef enum dataset_kind {
    NO_DATASET,
    STATA,
    SPSS,
    SPSS_PORTABLE,
    SAS,
    SAS_TRANSPORT
} dataset_kind;

dataset_kind dataset_kind_of(span head);

/* Stops at a known format that nearfit cannot read. If another program can make text of it, the
 * message pipes that into the user's own command line, whose `arguments` end in NULL. */
void refuse_other_formats(span head, const char *path, const char *name, char *const *arguments);

#endif
