/*
 * Random bytes mostly break the syntax, and never reach the arithmetic behind it. So some of the
 * mutations leave the syntax alone, and put an absurd number or date in place of a sound one.
 */
#include "base/hash.h"
#include "fuzz.h"

enum {
    LABEL_BYTES = 8 /* before a value: they tell what it is a value of */
};

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

static const char *const numbers[] = {
    "0",
    "1",
    "-1",
    "0.5",
    "1e18",
    "1e308",
    "null",
    "1e12",
    "2147483647",
    "4294967296",
    "999999999999",
    "9007199254740992",
    "9223372036854775807",
    "-9223372036854775807",
    "99999999999999999999",
};

static const char *const dates[] = { "1900-01-01", "1969-12-31", "1970-01-01",
                                     "2026-03-22", "2038-01-19", "9999-12-31" };

static size_t date_length(const char *text)
{
    const size_t length = strlen(dates[0]);

    return strspn(text, "0123456789-") == length && text[4] == '-' ? length : 0;
}

static size_t value_length(const char *text)
{
    return date_length(text) ? date_length(text) : strspn(text, "0123456789");
}

/* The first number from `at` on that is not part of a word or a time; NULL if there is none. */
static const char *find_value(const char *at)
{
    for (; *at; at++) {
        if (is_digit(*at) && strchr(" \":=([", at[-1]) && !is_digit(at[-2]))
            return at;
    }
    return NULL;
}

static uint64_t label_of(const char *value, uint64_t salt)
{
    return hash_bytes(salt, value - LABEL_BYTES, LABEL_BYTES);
}

/*
 * Sums and products overflow only if several terms are large. So it replaces one value, or from
 * there on all with its label, or those of a good part of all labels.
 */
static void replace(struct buf *out, const char *text, const char *value, unsigned *seed)
{
    static const uint64_t label_groups[] = { 0, UINT64_MAX, 4, 2 };
    const uint64_t groups = label_groups[(size_t)rand_r(seed) % COUNT_OF(label_groups)];
    const size_t choice = (size_t)rand_r(seed);

    for (const char *at = value; at; at = groups ? find_value(at + value_length(at)) : NULL) {
        if (groups && label_of(at, choice) % groups != label_of(value, choice) % groups)
            continue;
        buf_add(out, text, (size_t)(at - text));
        buf_puts(out, date_length(at) ? dates[choice % COUNT_OF(dates)]
                                      : numbers[choice % COUNT_OF(numbers)]);
        text = at + value_length(at);
    }
    buf_puts(out, text);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    if (size <= LABEL_BYTES || rand_r(&seed) % 2 == 0)
        return LLVMFuzzerMutate(bytes, size, most);
    struct buf text = { 0 };
    struct buf changed = { 0 };

    buf_add(&text, (const char *)bytes, size);
    const size_t from = LABEL_BYTES + (size_t)rand_r(&seed) % (size - LABEL_BYTES);
    const char *value = find_value(text.data + from);

    if (value)
        replace(&changed, text.data, value, &seed);
    const size_t length = changed.length <= most ? changed.length : 0;

    memcpy(bytes, buf_text(&changed), length);
    buf_free(&changed);
    buf_free(&text);
    return length > 0 ? length : LLVMFuzzerMutate(bytes, size, most);
}
