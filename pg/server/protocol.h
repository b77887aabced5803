/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * What spinctl and a server say to each other.  Both are compiled from this
 * file, for one machine, so the structs travel as they are.
 */
#ifndef SPINMOD_PG_SERVER_PROTOCOL_H
#define SPINMOD_PG_SERVER_PROTOCOL_H

#include <signal.h>

#include "core/config/machine.h"
#include "core/record/result.h"

#define SM_PG_MAX_BACKENDS 1024

/* The server's environment says how many backends run the engine, and which operation. */
#define SM_PG_BACKENDS_VARIABLE "SPINMOD_BACKENDS"
#define SM_PG_OPERATION_VARIABLE "SPINMOD_OPERATION"

/* It inherits a socket for requests and replies, and a file to append places to. */
#define SM_PG_CHANNEL_FD 3
#define SM_PG_PLACES_FD 4
/* And memory for the locks, with so much for each node.  All servers share it: see sm_run_reuse(). */
#define SM_PG_LOCKS_FD 5
#define SM_PG_LOCKS_BYTES (512UL << 10)
#define SM_PG_MAX_NODES 1024

/* Addresses travel as distances from this function, wherever the program was loaded. */
#define SM_PG_ORIGIN "spinmod_start"

/* Followed by the config as text, and by an s64 address for each function to watch. */
struct sm_pg_request {
	struct sm_machine machine;
	u64 given; /* these two are the effective config's */
	u64 ignored;
	u32 config_bytes;
	u32 nr_watched;
	u32 spins_per_delay; /* to start from, or 0 for what each backend has */
	u16 cpu[SM_PG_MAX_BACKENDS]; /* of each backend */
	u16 node[SM_PG_MAX_BACKENDS]; /* and that CPU's */
};

enum sm_pg_reply_kind {
	SM_PG_READY, /* the server has started */
	SM_PG_ALIVE, /* a run goes on, and the server itself watches it */
	SM_PG_ENTERED, /* a byte for each watched function: whether a backend entered it */
	SM_PG_RECORD,
	SM_PG_REFUSED, /* @code is an errno, and the text says why */
	SM_PG_FAILED, /* @code is an sm_status, and the text its reason; the server must be killed */
};

/* Followed by @bytes of text. */
struct sm_pg_reply {
	u32 kind;
	u32 code;
	u64 bytes;
};

/* Asks a process for its place.  PostgreSQL has no use for this signal, and never blocks it. */
#define SM_PG_PLACE_SIGNAL SIGSYS
#define SM_PG_FRAMES 24

struct sm_pg_place {
	int backend; /* the engine's number for it, or -1 */
	u32 nr_frames;
	s64 frames[SM_PG_FRAMES]; /* the innermost first */
};

#endif
