/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of access.c and noise.c.  Each list ends with a NULL name. */
#ifndef SPINCTL_DOCTOR_CHECKS_H
#define SPINCTL_DOCTOR_CHECKS_H

#include "userctl/doctor/finding.h"

struct check {
	const char *name;
	void (*apply)(const struct sm_facts *facts, struct finding *finding);
	const char *needs; /* a fact without which it has nothing to say, or NULL */
	bool for_module; /* it matters only if the kernel can load one */
};

extern const struct check access_checks[], noise_checks[];

#endif
