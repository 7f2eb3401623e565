/* Why the calls, attempts and runs of a log failed: what started it, and not how it ended. */
#ifndef INGEST_GUARDKIT_REASONS_H
#define INGEST_GUARDKIT_REASONS_H

#include "ingest/formats/guardkit/run.h"
#include "model/causes.h"

/* Each is empty for work that succeeded, or whose end the log does not show. */
struct reason guardkit_call_reason(const struct import_settings *settings,
                                   const struct guardkit_call *call);
struct reason guardkit_attempt_reason(const struct import_settings *settings,
                                      const struct guardkit_run *run,
                                      const struct guardkit_attempt *attempt);
struct reason guardkit_run_reason(const struct import_settings *settings,
                                  const struct guardkit_run *run);

/* For an attempt that is known to have failed. */
struct reason guardkit_failure_reason(const struct import_settings *settings,
                                      const struct guardkit_attempt *attempt);

#endif
