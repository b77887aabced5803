/* SPDX-License-Identifier: GPL-2.0-only */
/* Records in memory: read from files, or fresh from a run. */
#ifndef SPINCTL_RECORD_RECORD_H
#define SPINCTL_RECORD_RECORD_H

#include "core/config/config.h"
#include "core/record/result.h"

struct record {
	struct sm_result res;
	/* A record that was read keeps its lines, and with them what a later release added. */
	struct sm_text text;
};

/* Starts zeroed. */
struct records {
	struct record *items;
	size_t count;
	size_t capacity;
};

void record_free(struct record *record);
void records_free(struct records *records);
/* Takes over what @record holds.  Pointers into the list are good until the next append. */
struct record *records_append(struct records *records, const struct record *record);

/* Set a fact of a fresh record. */
void record_set(struct record *record, enum sm_group group, const char *key, const char *fmt, ...)
	sm_printf(4, 5);
/* A fact as a whole number, or SM_UNKNOWN. */
u64 record_number(const struct record *record, enum sm_group group, const char *key);
void record_write(const struct record *record, struct sm_text *out);

/* Set in @cfg, as given, every key of the record's config that is not given there already. */
int record_config(const struct record *record, struct sm_config *cfg, struct sm_error *err);

/* Whether the run's timings can be used: it ended as ok and measured something. */
static inline bool record_ok(const struct record *record)
{
	return record->res.status == SM_STATUS_OK && record->res.summary.per_op_ps != SM_UNKNOWN;
}

static inline bool record_emulated(const struct record *record)
{
	return sm_fact_is(&record->res, SM_MACHINE, "emulated", "1");
}

static inline bool record_virtual(const struct record *record)
{
	return *sm_fact(&record->res, SM_MACHINE, "hypervisor");
}

/*
 * reader.c and source.c: the one reader.  Each function appends every whole record
 * that it finds, names each damaged one on stderr, and returns an exit code.
 */
#define MAX_RECORD_LINE_BYTES 4096
#define MAX_RECORD_LINES 1000000

int records_parse(struct records *records, const char *name, const char *bytes, size_t len);
/* "-" is standard input.  A file with no record in it is an error. */
int records_load(struct records *records, const char *path);
int records_load_all(struct records *records, char *const *paths, int count);
/*
 * For --resume: @path is that of -o.  A missing file has no records, and a
 * damaged record is a run to make again.  The saver's @append keeps the rest.
 */
int records_resume(struct records *records, const char *path);

/*
 * Keep only the first of records that are the same, and return how many are
 * left.  A thread of mail quotes a record again and again, and it is one run.
 */
size_t drop_repeats(const struct record **records, size_t count);

#endif
