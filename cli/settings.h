/* Hands the library its options, with dates and durations turned into the units of x. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "job.h"

/* Those that can be checked before anything is read. */
void apply_plain_settings(job *work);

/* The rest, once the axes are known. */
void apply_settings_in_x(job *work);

#endif
