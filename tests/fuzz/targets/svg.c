/* Whatever gnuplot prints, only well-formed shapes of our own reach the page. */
#include "report/chart/canvas.h"

#include "../fuzz.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    struct shape shapes[] = {
        { "line", TONE_BAD, "<script>", .radius = 3 },
        { "dot", .radius = 4 },
        { "label", .text = "a & \"b\"" },
    };
    const struct canvas canvas = { arena, .shapes = { shapes, COUNT_OF(shapes) } };
    const char *rewritten = text_or(svg_rewrite(&canvas, text), "");

    (void)length;
    REQUIRE(fuzz_is_xml_content(rewritten));
    REQUIRE(!strstr(rewritten, "<script") && !strstr(rewritten, " on"));
    REQUIRE(!strstr(rewritten, "href") && !strstr(rewritten, " id="));
}
