// SPDX-License-Identifier: GPL-2.0-only
/* Lists the operations, and says which parameters suit each. */
#include "userctl/pg/operations.h"

#define ENTRY(id, name, kind, description) { name, #id, description, PG_OP_##kind },

const struct pg_operation pg_operations[PG_NR_OPERATIONS] = { PG_OPERATIONS(ENTRY) };

static const char *needs_critical_section(const struct sm_config *cfg)
{
	if (cfg->hold_ns)
		return "hold_ns";
	if (cfg->stall_ns)
		return "stall_ns";
	if (cfg->fault == SM_FAULT_HOLD)
		return "fault";
	return sm_given(cfg, DATA) && cfg->data != SM_DATA_NONE ? "data" : NULL;
}

/* These lay out locks of the engine's own. */
static const char *needs_own_locks(const struct sm_config *cfg)
{
	if (cfg->locks > 1)
		return "locks";
	if (cfg->hot_pct)
		return "hot_pct";
	if (cfg->pick == SM_PICK_OWN)
		return "pick";
	if (sm_given(cfg, NODE))
		return "node";
	return cfg->stride != SM_FULL_STRIDE ? "stride" : NULL;
}

const char *pg_operation_unsuited(const struct pg_operation *op, const struct sm_config *cfg)
{
	switch (op->kind) {
	case PG_OP_SHARED:
	case PG_OP_MIXED:
		if (sm_given(cfg, WORKLOAD))
			return "workload";
		return sm_given(cfg, FAST_PATH) ? "fast_path" : NULL;
	case PG_OP_ATOMIC:
		return needs_critical_section(cfg);
	case PG_OP_CALL:
		return needs_critical_section(cfg) ?: needs_own_locks(cfg);
	default:
		return NULL;
	}
}

struct sm_word pg_operation_settings(const struct pg_operation *op, u64 shared_pct)
{
	struct sm_word settings = { "" };

	if (op->kind == PG_OP_SHARED || op->kind == PG_OP_MIXED)
		snprintf(settings.s, sizeof(settings.s), "workload=lwlock,shared_pct=%llu",
			 op->kind == PG_OP_SHARED ? 100 : shared_pct);
	return settings;
}
