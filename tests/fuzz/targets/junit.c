/* JUnit reports, and the mending of their XML. */
#include "ingest/formats/junit/junit.h"
#include "../fuzz.h"

static void check_mending(const char *text, size_t length)
{
    const char *first = xml_first_element(text);
    struct buf mended = { 0 };
    const bool has_changed = xml_mend(&mended, text, length);

    REQUIRE(strlen(buf_text(&mended)) == mended.length && fuzz_is_utf8(buf_text(&mended)));
    if (first && !has_changed)
        REQUIRE(text_ends_with(buf_text(&mended), first));
    /* In a comment or in CDATA, "&" and "<?xml" are sound as they are. */
    if (first && strlen(text) == length && !strstr(first, "<!") && !strstr(first, "<?"))
        REQUIRE(!has_changed || !fuzz_is_xml_content(first));
    buf_free(&mended);
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    check_mending(text, length);
    fuzz_import(arena, text, length);
}
