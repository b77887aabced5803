/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that records are read from, plain or compressed. */
#ifndef SPINCTL_RECORD_SOURCE_H
#define SPINCTL_RECORD_SOURCE_H

#include "userctl/record/record.h"

/* The largest file that is read by default.  c2c keeps within it. */
#define DEFAULT_FILE_MIB 1024

/* A compressed format.  Only gzip is read and written; the others are known so as to name them. */
struct packing {
	const char *suffix;
	const char *magic;
	const char *unpack; /* the command that prints such a file's contents */
};

extern const struct packing packings[];
#define PACKING_GZIP (&packings[0])

/* By the file's suffix; NULL for none. */
const struct packing *packing_by_name(const char *path);

/* Whether @path has records in it, or is compressed and so may have. */
bool holds_records(const char *path);

/* Append the whole records of @path, and say nothing.  True if more can simply follow them there. */
bool records_salvage(struct records *records, const char *path);

#endif
