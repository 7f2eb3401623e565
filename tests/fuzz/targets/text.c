/* From bytes to lines (gzip, UTF-16, line ends), and from a line to a time, number or name. */
#include <math.h>

#include "../fuzz.h"
#include "base/decoder.h"
#include "base/input.h"
#include "base/number.h"
#include "base/pasted.h"
#include "base/path.h"
#include "base/redact.h"
#include "base/timestamp.h"

enum {
    MOST_DECODED = 16 * 1024, /* gzip makes a thousand bytes of one */
    MOST_LINES = 16,
    TITLE_CHARACTERS = 12
};

static void check_decoding(const char *bytes, size_t size)
{
    struct decoder *decoder = decoder_new(-1, bytes, size);
    struct buf text = { 0 };
    struct error err;
    int status = 1;

    while (status > 0 && text.length < MOST_DECODED)
        status = decoder_read(decoder, &text, &err);
    if (status == 0 && decoder_is_plain(decoder))
        REQUIRE(text.length == size && memcmp(buf_text(&text), bytes, size) == 0);
    buf_free(&text);
    decoder_free(decoder);
}

/* What is stored must survive an export and an import. */
static void check_time(struct arena *arena, int64_t time_ms)
{
    if (!timestamp_is_storable(time_ms))
        return;
    REQUIRE(timestamp_parse(timestamp_iso(arena, time_ms), ZONE_UTC) == time_ms);
    REQUIRE(timestamp_next_midnight(time_ms) > time_ms);
    timestamp_month_day(arena, time_ms, ZONE_LOCAL);
}

/* An export is redacted again when it is imported, and its ids must stay as they are. */
static void check_redaction(struct arena *arena, const char *line)
{
    const char *name = redact_name(arena, line);
    const char *prose = redact(arena, line);

    REQUIRE(redact_name(arena, name) == name && redact(arena, prose) == prose);
}

static void check_line(struct arena *arena, const char *line, const char *previous)
{
    const char *title = text_shorten(arena, line, TITLE_CHARACTERS);
    const int order = text_compare_naturally(line, previous);

    check_redaction(arena, line);
    check_time(arena, timestamp_parse(line, ZONE_UTC));
    check_time(arena, timestamp_parse(line, ZONE_LOCAL));
    check_time(arena, timestamp_from_epoch(text_to_real(line)));
    if (is_known(text_to_integer(line)))
        REQUIRE((double)text_to_integer(line) == strtod(line, NULL));
    REQUIRE(!isinf(text_to_real(line)) && !isinf(number_amount(line)));
    REQUIRE(!number_is_ambiguous(line) || isnan(number_amount(line)) || isnan(number_count(line)));
    REQUIRE(fuzz_is_utf8(pasted_plain(arena, pasted_after_stamp(line))));
    timestamp_problem(arena, line);
    REQUIRE(fuzz_is_utf8(title) && utf8_count(title) <= TITLE_CHARACTERS);
    REQUIRE(!strpbrk(title, "\n\r\x1B"));
    REQUIRE((order < 0) == (text_compare_naturally(previous, line) > 0));
    REQUIRE(!strchr(path_slug(arena, line), '/'));
    path_without_home(arena, line);
    text_suggest(arena, line, &(struct strings){ &previous, 1 });
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    struct input *input = NULL;
    const char *previous = "";
    struct line line;
    struct error err;

    check_decoding(text, length);
    if (input_open_memory(&input, text, length, &err) < 0)
        return;
    while (input_line(input, &line, &err) > 0 && line.number <= MOST_LINES) {
        const char *copy = arena_strdup(arena, line.text);

        REQUIRE(line.text[line.length] == '\0' && !memchr(line.text, '\n', line.length));
        check_line(arena, copy, previous);
        previous = copy;
    }
    input_close(input);
}
