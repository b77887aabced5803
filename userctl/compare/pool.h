/* SPDX-License-Identifier: GPL-2.0-only */
/* Many short rounds of one variant as one record, so that the size of a file costs no precision. */
#ifndef SPINCTL_COMPARE_POOL_H
#define SPINCTL_COMPARE_POOL_H

#include "userctl/analysis/facts.h"

/* Whether the fresh records @pooled and @round measured the same thing, and equally well. */
bool pool_accepts(const struct record *pooled, const struct record *round);
/* Add @round to @pooled, which lists its rounds and keeps the facts of the first. */
void pool_add(struct record *pooled, const struct record *round);

#endif
