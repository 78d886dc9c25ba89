/* Hands a finished job to its command's plot. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "job.h"
#include "write/destination.h"

void draw_picture(job *work, destination *out);

#endif
