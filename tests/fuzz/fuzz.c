#include "fuzz.h"

#include <expat.h>
#include <jansson.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct arena arena = { 0 };
    /* With no room to spare, so that ASan sees a read past its end. */
    char *text = xcalloc(size + 1, 1);

    memcpy(text, bytes, size);
    fuzz_one(&arena, text, size);
    arena_free(&arena);
    free(text);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *problem)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, problem);
    abort();
}

bool fuzz_is_utf8(const char *text)
{
    while (*text && utf8_length(text) > 0)
        text += utf8_length(text);
    return *text == '\0';
}

bool fuzz_is_json(const char *text)
{
    json_t *value = json_loads(text, JSON_ALLOW_NUL, NULL);
    const bool is_valid = value != NULL;

    json_decref(value);
    return is_valid;
}

static bool parse_xml(XML_Parser parser, const char *text, bool is_last)
{
    return XML_Parse(parser, text, (int)strlen(text), is_last) == XML_STATUS_OK;
}

bool fuzz_is_xml_content(const char *text)
{
    XML_Parser parser = XML_ParserCreate("UTF-8");
    const bool is_sound = parse_xml(parser, "<fuzz>", false) && parse_xml(parser, text, false) &&
                          parse_xml(parser, "</fuzz>", true);

    XML_ParserFree(parser);
    return is_sound;
}
