/* Reviews with their comments, the Findings Index, task lists and task documents. */
#include "../fuzz.h"
#include "ingest/formats/review/review.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const struct review_headline headline = review_headline(arena, text);

    REQUIRE(review_severity(headline.label));
    REQUIRE(!headline.title || !strchr(headline.title, '\n'));
    review_is_notice(arena, "reviewer[bot]", text);
    review_is_announced(arena, text);
    fuzz_import(arena, text, length);
}
