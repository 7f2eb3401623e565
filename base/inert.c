#include "base/inert.h"

#include "base/member.h"
#include "base/text.h"

bool inert_is_command(const char *at, bool starts_line)
{
    if (*at == ':')
        return starts_line && at[1] == ':';
    return *at == '#' && (text_starts_with(at, "##[") || text_starts_with(at, "##vso["));
}

void inert_print_line(FILE *out, const char *line)
{
    bool is_begun = false; /* by something that CI would not skip as white space */

    for (const char *at = line; *at; at++) {
        fputc(*at, out);
        if (inert_is_command(at, !is_begun))
            fputc(' ', out);
        is_begun = is_begun || (*at > ' ' && *at <= '~');
    }
    fputc('\n', out);
}

/* Whatever is escaped here can only stand in a string. Jansson has seen to the C0 controls. */
static void add_escaped(struct buf *out, const char *json)
{
    const char *plain = json;

    for (const char *at = json; *at;) {
        const size_t length = (unsigned char)*at < 0x80 ? 1 : utf8_length(at);
        const uint32_t code = length > 0 ? utf8_code(at, length) : 0xFFFE;
        const char *next = at + (length > 0 ? length : 1);

        if ((code != '\n' && is_control_code(code)) || inert_is_command(at, false)) {
            buf_add(out, plain, (size_t)(at - plain));
            buf_printf(out, "\\u%04" PRIX32, length > 0 ? code : 0xFFFD);
            plain = next;
        }
        at = next;
    }
    buf_puts(out, plain);
}

void inert_add_json(struct buf *out, const json_t *value, size_t dump_flags)
{
    char *json = json_dumps(value, dump_flags);

    if (!json)
        bug("a value cannot be written as JSON");
    add_escaped(out, json);
    free(json);
}

void inert_print_json(FILE *out, const json_t *value, size_t dump_flags)
{
    struct buf json = { 0 };

    inert_add_json(&json, value, dump_flags);
    fputs(buf_text(&json), out);
    buf_free(&json);
}

const char *inert_quote(struct arena *arena, const char *text)
{
    json_t *value = value_from_text(text);
    struct buf quoted = { 0 };

    inert_add_json(&quoted, value, JSON_ENCODE_ANY);
    json_decref(value);
    return buf_finish(&quoted, arena);
}
