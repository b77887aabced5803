// SPDX-License-Identifier: GPL-2.0-only
/* The calls of the old cache, until cmd/pg.c has moved to sides_read(). */
#include "userctl/base/message.h"
#include "userctl/pg/side.h"

int side_read(const struct cache *cache, struct side *side, const struct side *first)
{
	return failed("spinctl pg is between two designs in this commit");
}

void sides_tell_apart(struct side *sides, size_t count)
{
}

int side_build(const struct cache *cache, struct side *side)
{
	return EXIT_FAILED;
}
