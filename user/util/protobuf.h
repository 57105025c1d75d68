/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing protocol buffers. A message is put together from the inside out. */
#ifndef PMCREAD_UTIL_PROTOBUF_H
#define PMCREAD_UTIL_PROTOBUF_H

#include <stdint.h>
#include <stdio.h>

/* All zero at first. The caller frees its bytes. */
struct protobuf {
	uint8_t *bytes;
	size_t size, room;
};

/* For a packed list, which is then wrapped. */
void protobuf_varint(struct protobuf *buffer, uint64_t n);
void protobuf_number(struct protobuf *buffer, unsigned int field, uint64_t n);
void protobuf_double(struct protobuf *buffer, unsigned int field, double value);
/* @text may have any bytes. */
void protobuf_text(struct protobuf *buffer, unsigned int field, const char *text);
/* Makes one field of all that has been put since its size was @start. */
void protobuf_wrap(struct protobuf *buffer, unsigned int field, size_t start);
/* Writes it, and leaves it empty. */
void protobuf_flush(struct protobuf *buffer, FILE *out);

#endif /* PMCREAD_UTIL_PROTOBUF_H */
