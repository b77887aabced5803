/* SPDX-License-Identifier: GPL-2.0-only */
/* The time that budgets are counted in. */
#ifndef SPINCTL_BASE_CLOCK_H
#define SPINCTL_BASE_CLOCK_H

/* This clock never jumps, and it stands still while spinctl is stopped, as by Ctrl-Z. */
double now_seconds(void);
/* How often spinctl has been stopped and continued since the first call of either function. */
unsigned int times_stopped(void);

#endif
