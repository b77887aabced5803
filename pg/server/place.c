// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Lets every process of the server, initdb's too, tell spinctl where it is. */
#include "pg/server/server.h"

#include <execinfo.h>
#include <unistd.h>

void sm_pg_report_place(void)
{
	struct sm_pg_place place = { .backend = spinmod_backend };
	void *frames[SM_PG_FRAMES];
	int saved = errno;

	place.nr_frames = backtrace(frames, SM_PG_FRAMES);
	for (u32 i = 0; i < place.nr_frames; i++)
		place.frames[i] = sm_pg_distance(frames[i]);
	while (write(SM_PG_PLACES_FD, &place, sizeof(place)) < 0 && errno == EINTR)
		;
	errno = saved;
}

static void sm_pg_on_question(int number)
{
	sm_pg_report_place();
}

static void __attribute__((__constructor__)) await_questions(void)
{
	struct sigaction action = { .sa_handler = sm_pg_on_question, .sa_flags = SA_RESTART };
	void *frame;

	/* The first call loads a library, which a handler must not. */
	backtrace(&frame, 1);
	sigaction(SM_PG_PLACE_SIGNAL, &action, NULL);
}
