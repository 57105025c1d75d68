/* SPDX-License-Identifier: GPL-2.0-only */
/* Small things for all of pmcread, but not for the library. */
#ifndef PMCREAD_UTIL_H
#define PMCREAD_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, args) __attribute__((format(printf, text, args)))

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

/* These end the program if memory runs out. */
void *xcalloc(size_t n, size_t size);
void *xreallocarray(void *array, size_t n, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
void *must(void *allocation);

/* A new copy of @len bytes of @text, without white space at either end. */
char *trimmed(const char *text, size_t len);

/* Decimal digits and nothing else, but for white space around them. */
bool parse_number(const char *text, uint64_t min, uint64_t max,
		  uint64_t *number);

#endif /* PMCREAD_UTIL_H */
