/* Functions that overflow buffers or share hidden state. Using one does not compile. */
#ifndef BASE_BANNED_H
#define BASE_BANNED_H

#define BANNED(function) sorry_##function##_is_banned

#undef strcpy
#undef strcat
#undef strncpy
#undef strncat
#undef sprintf
#undef strtok
#undef gmtime
#undef localtime

#define strcpy(...) BANNED(strcpy)
#define strcat(...) BANNED(strcat)
#define strncpy(...) BANNED(strncpy)
#define strncat(...) BANNED(strncat)
#define sprintf(...) BANNED(sprintf)
#define strtok(...) BANNED(strtok)
#define gmtime(...) BANNED(gmtime)
#define localtime(...) BANNED(localtime)

#endif
