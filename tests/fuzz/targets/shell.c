/* The text as a shell command, and as what a test runner printed. */
#include "ingest/formats/transcript/shell.h"

#include "../fuzz.h"
#include "ingest/formats/signature.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const struct shell_action action = shell_classify(arena, text, &default_settings.import);
    const struct test_outcome outcome = test_output_read(arena, text);
    struct simple_command command;

    REQUIRE(action.kind);
    REQUIRE(is_known(action.filtered) == text_equal(action.kind, "test"));
    REQUIRE(!outcome.test || *outcome.test);
    failure_signature(arena, text);
    for (const char *rest = text; shell_next_command(arena, &rest, &command);)
        REQUIRE(rest > text && rest <= text + length);
}
