/* SPDX-License-Identifier: GPL-2.0-only */
/* A finding: what one check makes of a machine's facts. */
#ifndef SPINCTL_DOCTOR_FINDING_H
#define SPINCTL_DOCTOR_FINDING_H

#include "userctl/machine/facts.h"

enum severity {
	SEVERITY_OK,
	SEVERITY_NOTE, /* worth knowing when reading the numbers */
	SEVERITY_WARNING, /* spoils a measurement */
	SEVERITY_BLOCKER, /* keeps the module from being built, loaded or used */
	NR_SEVERITIES,
};

extern const char *const severity_names[NR_SEVERITIES];

#define MAX_FIX_COMMANDS 4

struct finding {
	const char *check;
	enum severity severity;
	char *text;
	const char *fix; /* NULL if and only if it is ok */
	bool futile; /* the fix cannot help, since this kernel loads no module at all */
	char *commands[MAX_FIX_COMMANDS + 1]; /* for root's shell; ends with NULL */
};

void found(struct finding *finding, enum severity severity, const char *fmt, ...) sm_printf(3, 4);
void fix_command(struct finding *finding, const char *fmt, ...) sm_printf(2, 3);

#endif
