/* How much room text takes. The reader's font is unknown, so widths are generous estimates. */
#include "report/format.h"

enum {
    MOST_FITTED_CHARACTERS = 200
};

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) != 0x80;
}

/* From U+3000 on, nearly all that is in use is East Asian script or emoji, and so is wide. */
size_t measure_columns(const char *text, size_t length)
{
    size_t columns = 0;

    for (size_t i = 0; i < length; i++) {
        if (starts_character(text[i]))
            columns += (unsigned char)text[i] >= 0xE3 ? 2 : 1;
    }
    return columns;
}

size_t measure_width(const char *text)
{
    return measure_columns(text, strlen(text));
}

static double character_pixels(char first_byte)
{
    if (strchr(" .,:;'!|()[]/-fijlrtI", first_byte))
        return 4.6;
    if (strchr("mwMW%@", first_byte) || (unsigned char)first_byte >= 0xE0)
        return 13;
    return first_byte >= 'A' && first_byte <= 'Z' ? 9.4 : 8;
}

double measure_pixels(const char *text)
{
    double pixels = 0;

    for (const char *c = text_or(text, ""); *c; c++) {
        if (starts_character(*c))
            pixels += character_pixels(*c);
    }
    return pixels;
}

const char *measure_fit(struct arena *arena, const char *text, double room_pixels)
{
    const char *line = text_shorten(arena, text_or(text, ""), MOST_FITTED_CHARACTERS);

    if (measure_pixels(line) <= room_pixels)
        return line;
    double left = room_pixels - measure_pixels("…");
    size_t kept_bytes = 0;

    while (line[kept_bytes] && character_pixels(line[kept_bytes]) <= left) {
        left -= character_pixels(line[kept_bytes]);
        kept_bytes += utf8_length(line + kept_bytes);
    }
    return arena_printf(arena, "%.*s…", (int)kept_bytes, line);
}
