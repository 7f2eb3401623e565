/* What the fuzz targets share. Each file in targets/ defines fuzz_one. */
#ifndef FUZZ_H
#define FUZZ_H

#include <sqlite3.h>

#include "base/text.h"
#include "model/settings.h"

/* The text is terminated, and may also hold NULs. The arena is freed afterwards. */
void fuzz_one(struct arena *arena, const char *text, size_t length);

/* What libFuzzer, or replay.c in its place, calls with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* For a call that gives 0 or -1, and that no input may make fail. */
#define REQUIRE_SUCCESS(call, err) \
    ((call) == 0 ? (void)0 : fuzz_fail(__FILE__, __LINE__, (err)->message))

_Noreturn void fuzz_fail(const char *file, int line, const char *problem);

bool fuzz_is_utf8(const char *text);
bool fuzz_is_json(const char *text);

/* Whether it is well-formed XML once it stands inside an element. */
bool fuzz_is_xml_content(const char *text);

/* Those of a run at a fixed time, outside any repository. */
struct settings fuzz_settings(struct arena *arena);

/* An empty database in memory. It is the same one each time, since a new one takes long. */
sqlite3 *fuzz_database(void);

/* Imports the text into fuzz_database(), which it gives. A form feed begins another file. */
sqlite3 *fuzz_import(struct arena *arena, const char *text, size_t length);

#endif
