/* Copies what cannot be read at random, a pipe or gzipped data, into a timeline's storage. */
#ifndef MLGODB_TRACE_SPOOL_H
#define MLGODB_TRACE_SPOOL_H

#include "storage.h"

struct spool;

/* Takes over the descriptor. */
struct spool *spool_new(int descriptor);
/* Accepts NULL. */
void spool_free(struct spool *spool);

/* Appends the next part, unless the input has ended. */
bool spool_more(struct spool *spool, struct storage *storage, struct error *error);
bool spool_has_ended(const struct spool *spool);
/* Whether it ended in the middle of the compressed data. */
bool spool_is_cut_off(const struct spool *spool);
/* The share of the input that is read; for a pipe, a guess. */
double spool_progress(const struct spool *spool);

#endif
