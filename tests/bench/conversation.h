/* The course of a session: prompts, requests, delegations and compactions. */
#ifndef BENCH_CONVERSATION_H
#define BENCH_CONVERSATION_H

#include "corpus.h"

/* Writes sessions, spread over 90 days, until the corpus has that many bytes. */
void conversations_write(struct corpus *corpus, int64_t bytes);

#endif
