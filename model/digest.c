#include "model/digest.h"

#include "base/phrase.h"

const char *digest_headline(struct arena *arena, const struct digest *digest)
{
    struct prose news = { arena };

    prose_tally(&news, (int64_t)digest->added.count, "new finding", "");
    prose_tally(&news, (int64_t)digest->worse.count, "finding", " worse");
    prose_tally(&news, (int64_t)digest->resolved.count, "finding", " resolved");
    prose_tally(&news, (int64_t)digest->quiet.count, "source", " gone quiet");
    prose_tally(&news, (int64_t)digest->back.count, "source", " back");
    prose_tally(&news, (int64_t)digest->problems.count, "problem", " with the job");
    return prose_list(&news);
}
