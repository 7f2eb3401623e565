#include "base/number.h"

#include <math.h>

#include "base/text.h"

#define DIGITS "0123456789"

enum {
    GROUP_DIGITS = 3,
    LONGEST_NUMBER = 40
};

/* The digits of the group that follows one of the marks or a space at text, or NULL. */
static const char *next_group(const char *text, const char *marks)
{
    const char *group = *text && strchr(marks, *text) ? text + 1 : text_skip_blank(text);

    return group > text && strspn(group, DIGITS) == GROUP_DIGITS ? group : NULL;
}

static double read_grouped(const char *text, const char *group_marks, char decimal_mark)
{
    const char *start = text_skip_blank(text);
    const char *digits = start + (*start == '-');
    const size_t leading = strspn(digits, DIGITS);
    const bool may_have_groups = leading <= GROUP_DIGITS && *digits != '0';
    const char *at = digits + leading;
    char plain[LONGEST_NUMBER] = "";
    size_t length = (size_t)(at - start);

    if (leading == 0 || strlen(start) >= sizeof plain)
        return NAN;
    memcpy(plain, start, length);
    for (const char *group = NULL; may_have_groups && (group = next_group(at, group_marks));) {
        memcpy(plain + length, group, GROUP_DIGITS);
        length += GROUP_DIGITS;
        at = group + GROUP_DIGITS;
    }
    if (*at == decimal_mark) {
        const size_t fraction = strspn(++at, DIGITS);

        plain[length++] = '.';
        memcpy(plain + length, at, fraction);
        at += fraction;
    }
    return *text_skip_blank(at) ? NAN : text_to_real(plain);
}

static double with_decimal_point(const char *text)
{
    const double plain = text_to_real(text);

    return text && isnan(plain) ? read_grouped(text, ",_'", '.') : plain;
}

static double with_decimal_comma(const char *text)
{
    return text ? read_grouped(text, ".", ',') : NAN;
}

bool number_is_ambiguous(const char *text)
{
    return islessgreater(with_decimal_point(text), with_decimal_comma(text));
}

/* In doubt, the text is read only if it has the mark that is usual for its kind. */
static double read_number(const char *text, char usual_mark)
{
    const double number = with_decimal_point(text);

    if (isnan(number))
        return with_decimal_comma(text);
    return number_is_ambiguous(text) && !strchr(text, usual_mark) ? NAN : number;
}

double number_amount(const char *text)
{
    return read_number(text, '.');
}

double number_count(const char *text)
{
    return read_number(text, ',');
}
