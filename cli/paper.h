/* The tables of a discontinuity design, as a paper would show them. */
#ifndef CLI_PAPER_H
#define CLI_PAPER_H

#include "sheets.h"

/* The table's name, and for a check of the design what it shows. */
const char *title_of(const job *work, const sheet *table);

/* A check keeps the columns that a reader needs. Other tables stay as they are. */
sheet abridged(const job *work, sheet table);

#endif
