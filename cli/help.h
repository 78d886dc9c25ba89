#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "commands.h"

/* Of one command, or of the program for NULL. */
_Noreturn void show_help(const command *chosen);
_Noreturn void show_version(void);

#endif
