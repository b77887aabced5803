/* SPDX-License-Identifier: GPL-2.0-only */
/* A side's --setting. */
#ifndef SPINCTL_PG_SETTINGS_H
#define SPINCTL_PG_SETTINGS_H

#include <stddef.h>

/* Starts zeroed. */
struct settings {
	char **items; /* each as NAME=VALUE */
	size_t count;
};

/* "NAME=VALUE NAME='A VALUE' ...", or NULL.  Says what is wrong, and returns an exit code. */
int settings_parse(struct settings *settings, const char *text);
void settings_free(struct settings *settings);

#endif
