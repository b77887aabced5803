/* SPDX-License-Identifier: GPL-2.0-only */
/* The two places where a run can happen.  Only userctl/run/session.c chooses between them. */
#ifndef SPINCTL_RUN_BACKEND_H
#define SPINCTL_RUN_BACKEND_H

#include "core/config/machine.h"
#include "userctl/record/record.h"

/* These return 0 or -errno, with the reason in @err.  -EINVAL means that the config was refused. */

/* Run @cfg, which has been resolved, in user space. */
int native_run(const struct sm_config *cfg, const struct sm_machine *machine, struct sm_result *res,
	       struct sm_error *err);

/* For an sm_impl.run that has no engine: a result with only its machine, config and clock. */
void native_describe(const struct sm_config *cfg, const struct sm_machine *machine,
		     struct sm_result *res);

/* Whether the module is loaded, even if its files are out of reach. */
bool module_loaded(void);
/* Open the module's debugfs file @name; returns the descriptor. */
int module_open(const char *name, int flags, struct sm_error *err);
/* Append the whole of its file @name to @text. */
int module_read(const char *name, struct sm_text *text, struct sm_error *err);
/* The record of its last run. */
int module_last(struct record *record, struct sm_error *err);
/* Write the given keys of @cfg to the run file @fd.  -EINTR if no run was started. */
int module_run(int fd, const struct sm_config *cfg, struct sm_result *res, struct sm_error *err);

#endif
