/* Numbers as people write them, with grouped digits or a decimal comma. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/common.h"

/* Reads "1,234.5", "1.234,5", "1 234" and "0,25". NAN for "1,234", which could be either. */
double number_amount(const char *text);

/* The same for what is counted: there "1,234" is 1234, and it is "1.234" that is in doubt. */
double number_count(const char *text);

/* Whether the text is a number whose one mark may group digits or begin a fraction. */
bool number_is_ambiguous(const char *text);

#endif
