// SPDX-License-Identifier: GPL-2.0-only
/* A trace is a run of protocol buffers. The numbers are those of perfetto_trace.proto. */
#include <stdlib.h>
#include <string.h>

#include "perfetto-proto.h"
#include "util/text.h"

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_BYTES,
};

enum field_number {
	TRACE_PACKET = 1,

	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_EVENT = 11,
	PACKET_TRACK = 60,

	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PARENT = 5,
	TRACK_AS_COUNTER = 8,
	TRACK_CHILD_ORDERING = 11,
	TRACK_RANK = 12,

	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_NAME = 23,
	EVENT_DOUBLE = 44,

	ANNOTATION_UINT = 3,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10,
};

enum event_type {
	SLICE_BEGIN = 1,
	SLICE_END,
	INSTANT,
	COUNTER_VALUE,
};

#define ORDER_BY_RANK 3
#define ONLY_SEQUENCE 1
#define MAX_VARINT 10

static uint8_t *room_for(struct perfetto *trace, size_t size)
{
	if (trace->size + size > trace->room) {
		trace->room = 2 * (trace->size + size);
		trace->bytes = xreallocarray(trace->bytes, trace->room, 1);
	}
	return trace->bytes + trace->size;
}

static size_t encode(uint8_t *to, uint64_t n)
{
	size_t len = 0;

	for (; n >= 0x80; n >>= 7)
		to[len++] = (uint8_t)n | 0x80;
	to[len++] = (uint8_t)n;
	return len;
}

static void put_varint(struct perfetto *trace, uint64_t n)
{
	trace->size += encode(room_for(trace, MAX_VARINT), n);
}

static void put_raw(struct perfetto *trace, const void *bytes, size_t size)
{
	memcpy(room_for(trace, size), bytes, size);
	trace->size += size;
}

static void put_number(struct perfetto *trace, enum field_number field, uint64_t n)
{
	put_varint(trace, field << 3 | WIRE_VARINT);
	put_varint(trace, n);
}

/* Makes one field of all that has been put since @start. */
static void wrap(struct perfetto *trace, enum field_number field, size_t start)
{
	uint8_t head[2 * MAX_VARINT];
	size_t len = encode(head, field << 3 | WIRE_BYTES);

	len += encode(head + len, trace->size - start);
	room_for(trace, len);
	memmove(trace->bytes + start + len, trace->bytes + start, trace->size - start);
	memcpy(trace->bytes + start, head, len);
	trace->size += len;
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

/* A string must be UTF-8. */
static void put_text(struct perfetto *trace, enum field_number field, const char *text)
{
	char *safe autofree = is_plain(text) ? NULL : text_for_terminal(text);
	size_t start = trace->size;

	text = safe ?: text;
	put_raw(trace, text, strlen(text));
	wrap(trace, field, start);
}

static void send(struct perfetto *trace)
{
	put_number(trace, PACKET_SEQUENCE, ONLY_SEQUENCE);
	wrap(trace, TRACE_PACKET, 0);
	fwrite(trace->bytes, 1, trace->size, trace->out);
	trace->size = 0;
}

static void send_event(struct perfetto *trace, enum event_type type, uint64_t track, uint64_t time)
{
	put_number(trace, EVENT_TYPE, type);
	put_number(trace, EVENT_TRACK, track);
	wrap(trace, PACKET_EVENT, 0);
	put_number(trace, PACKET_TIMESTAMP, time);
	send(trace);
}

uint64_t perfetto_track(struct perfetto *trace, enum track_kind kind, uint64_t parent,
			uint32_t rank, const char *name)
{
	put_number(trace, TRACK_UUID, ++trace->nr_tracks);
	put_text(trace, TRACK_NAME, name);
	if (parent != NO_TRACK) {
		put_number(trace, TRACK_PARENT, parent);
		put_number(trace, TRACK_RANK, MIN(rank, INT32_MAX));
	}
	if (kind == TRACK_GROUP)
		put_number(trace, TRACK_CHILD_ORDERING, ORDER_BY_RANK);
	if (kind == TRACK_COUNTER)
		wrap(trace, TRACK_AS_COUNTER, trace->size);
	wrap(trace, PACKET_TRACK, 0);
	send(trace);
	return trace->nr_tracks;
}

void perfetto_value(struct perfetto *trace, uint64_t track, uint64_t time, double value)
{
	put_varint(trace, EVENT_DOUBLE << 3 | WIRE_FIXED64);
	put_raw(trace, &value, sizeof(value));
	send_event(trace, COUNTER_VALUE, track, time);
}

void perfetto_slice(struct perfetto *trace, const char *name)
{
	put_text(trace, EVENT_NAME, name);
}

void perfetto_number(struct perfetto *trace, const char *key, uint64_t n)
{
	size_t start = trace->size;

	put_text(trace, ANNOTATION_NAME, key);
	put_number(trace, ANNOTATION_UINT, n);
	wrap(trace, EVENT_ANNOTATION, start);
}

void perfetto_text(struct perfetto *trace, const char *key, const char *text)
{
	size_t start = trace->size;

	put_text(trace, ANNOTATION_NAME, key);
	put_text(trace, ANNOTATION_STRING, text);
	wrap(trace, EVENT_ANNOTATION, start);
}

void perfetto_slice_end(struct perfetto *trace, uint64_t track, uint64_t from, uint64_t to)
{
	send_event(trace, to > from ? SLICE_BEGIN : INSTANT, track, from);
	if (to > from)
		send_event(trace, SLICE_END, track, to);
}

void perfetto_free(struct perfetto *trace)
{
	free(trace->bytes);
}
