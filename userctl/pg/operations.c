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

void pg_operation_config(const struct pg_operation *op, u64 shared_pct, struct sm_config *given)
{
	struct sm_error unused;

	if (op->kind != PG_OP_SHARED && op->kind != PG_OP_MIXED)
		return;
	sm_config_set(given, "workload", "lwlock", &unused);
	given->shared_pct = op->kind == PG_OP_SHARED ? 100 : shared_pct;
	given->given |= SM_PARAM_BIT(SHARED_PCT);
}
