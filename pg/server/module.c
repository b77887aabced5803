// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * The library that the server preloads.  All else is linked into the server
 * itself, but only a library can ask for background workers.
 */
#include "postgres.h"

#include "fmgr.h"

PG_MODULE_MAGIC;

void spinmod_start(void);
void spinmod_conduct(void);
void spinmod_serve(int backend);

PGDLLEXPORT void _PG_init(void); /* NOLINT(bugprone-reserved-identifier) */
PGDLLEXPORT void spinmod_conductor_main(Datum unused);
PGDLLEXPORT void spinmod_backend_main(Datum number);

void _PG_init(void)
{
	spinmod_start();
}

void spinmod_conductor_main(Datum unused)
{
	spinmod_conduct();
}

void spinmod_backend_main(Datum number)
{
	spinmod_serve(DatumGetInt32(number));
}
