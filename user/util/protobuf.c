// SPDX-License-Identifier: GPL-2.0-only
#include "protobuf.h"
#include "text.h"

#define MAX_VARINT 10

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_BYTES,
};

static uint8_t *room_for(struct protobuf *buffer, size_t size)
{
	if (buffer->size + size > buffer->room) {
		buffer->room = 2 * (buffer->size + size);
		buffer->bytes = xreallocarray(buffer->bytes, buffer->room, 1);
	}
	return buffer->bytes + buffer->size;
}

static size_t encode(uint8_t *to, uint64_t n)
{
	size_t len = 0;

	for (; n >= 0x80; n >>= 7)
		to[len++] = (uint8_t)n | 0x80;
	to[len++] = (uint8_t)n;
	return len;
}

void protobuf_varint(struct protobuf *buffer, uint64_t n)
{
	buffer->size += encode(room_for(buffer, MAX_VARINT), n);
}

static void put_raw(struct protobuf *buffer, const void *bytes, size_t size)
{
	memcpy(room_for(buffer, size), bytes, size);
	buffer->size += size;
}

void protobuf_number(struct protobuf *buffer, unsigned int field, uint64_t n)
{
	protobuf_varint(buffer, field << 3 | WIRE_VARINT);
	protobuf_varint(buffer, n);
}

void protobuf_wrap(struct protobuf *buffer, unsigned int field, size_t start)
{
	uint8_t head[2 * MAX_VARINT];
	size_t len = encode(head, field << 3 | WIRE_BYTES);

	len += encode(head + len, buffer->size - start);
	room_for(buffer, len);
	memmove(buffer->bytes + start + len, buffer->bytes + start, buffer->size - start);
	memcpy(buffer->bytes + start, head, len);
	buffer->size += len;
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

/* A string must be UTF-8. */
void protobuf_text(struct protobuf *buffer, unsigned int field, const char *text)
{
	char *safe autofree = is_plain(text) ? NULL : text_for_terminal(text);
	size_t start = buffer->size;

	text = safe ?: text;
	put_raw(buffer, text, strlen(text));
	protobuf_wrap(buffer, field, start);
}

void protobuf_double(struct protobuf *buffer, unsigned int field, double value)
{
	protobuf_varint(buffer, field << 3 | WIRE_FIXED64);
	put_raw(buffer, &value, sizeof(value));
}

void protobuf_flush(struct protobuf *buffer, FILE *out)
{
	put_bytes(out, (const char *)buffer->bytes, buffer->size);
	buffer->size = 0;
}
