/* SPDX-License-Identifier: GPL-2.0-only */
/* Text and numbers for output, the same in every locale. */
#ifndef PMCREAD_UTIL_TEXT_H
#define PMCREAD_UTIL_TEXT_H

#include <stdint.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "util.h"

#define NUMBER_SIZE 48

/* A VM's name is anyone's text. Bytes that are not UTF-8 always become \xNN. */
char *text_for_terminal(const char *text);
size_t text_width(const char *text);
/* Cuts such a result to @width; without @unicode, other bytes become \xNN. */
char *text_fit(const char *text, size_t width, bool unicode);
/* What putc_unlocked() is to fputc(). A row has hundreds of short pieces. */
static inline void put_bytes(FILE *out, const char *bytes, size_t n)
{
	if (out->_IO_write_end - out->_IO_write_ptr >= (ptrdiff_t)n)
		out->_IO_write_ptr = mempcpy(out->_IO_write_ptr, bytes, n);
	else
		fwrite_unlocked(bytes, 1, n, out);
}

void put_csv_text(FILE *out, const char *text, const char *separator);
void put_json_text(FILE *out, const char *text);

void put_whole(FILE *out, uint64_t n);
void put_decimal(FILE *out, double value, int places);
const char *format_whole(char buffer[NUMBER_SIZE], uint64_t n);
const char *format_grouped(char buffer[NUMBER_SIZE], uint64_t n);
const char *format_decimal(char buffer[NUMBER_SIZE], double value, int places);
/* Three digits and K, M, G, T or P, in steps of @base. */
const char *format_short(char buffer[NUMBER_SIZE], double value, int base);

/* A line on standard error. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);

#endif /* PMCREAD_UTIL_TEXT_H */
