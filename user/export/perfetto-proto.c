// SPDX-License-Identifier: GPL-2.0-only
/* A trace is a run of protocol buffers. The numbers are those of perfetto_trace.proto. */
#include <stdlib.h>

#include "perfetto-proto.h"
#include "util/util.h"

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

static void send(struct perfetto *trace)
{
	protobuf_number(&trace->packet, PACKET_SEQUENCE, ONLY_SEQUENCE);
	protobuf_wrap(&trace->packet, TRACE_PACKET, 0);
	protobuf_flush(&trace->packet, trace->out);
}

static void send_event(struct perfetto *trace, enum event_type type, uint64_t track, uint64_t time)
{
	protobuf_number(&trace->packet, EVENT_TYPE, type);
	protobuf_number(&trace->packet, EVENT_TRACK, track);
	protobuf_wrap(&trace->packet, PACKET_EVENT, 0);
	protobuf_number(&trace->packet, PACKET_TIMESTAMP, time);
	send(trace);
}

uint64_t perfetto_track(struct perfetto *trace, enum track_kind kind, uint64_t parent,
			uint32_t rank, const char *name)
{
	protobuf_number(&trace->packet, TRACK_UUID, ++trace->nr_tracks);
	protobuf_text(&trace->packet, TRACK_NAME, name);
	if (parent != NO_TRACK) {
		protobuf_number(&trace->packet, TRACK_PARENT, parent);
		protobuf_number(&trace->packet, TRACK_RANK, MIN(rank, INT32_MAX));
	}
	if (kind == TRACK_GROUP)
		protobuf_number(&trace->packet, TRACK_CHILD_ORDERING, ORDER_BY_RANK);
	if (kind == TRACK_COUNTER)
		protobuf_wrap(&trace->packet, TRACK_AS_COUNTER, trace->packet.size);
	protobuf_wrap(&trace->packet, PACKET_TRACK, 0);
	send(trace);
	return trace->nr_tracks;
}

void perfetto_value(struct perfetto *trace, uint64_t track, uint64_t time, double value)
{
	protobuf_double(&trace->packet, EVENT_DOUBLE, value);
	send_event(trace, COUNTER_VALUE, track, time);
}

void perfetto_slice(struct perfetto *trace, const char *name)
{
	protobuf_text(&trace->packet, EVENT_NAME, name);
}

void perfetto_number(struct perfetto *trace, const char *key, uint64_t n)
{
	size_t start = trace->packet.size;

	protobuf_text(&trace->packet, ANNOTATION_NAME, key);
	protobuf_number(&trace->packet, ANNOTATION_UINT, n);
	protobuf_wrap(&trace->packet, EVENT_ANNOTATION, start);
}

void perfetto_text(struct perfetto *trace, const char *key, const char *text)
{
	size_t start = trace->packet.size;

	protobuf_text(&trace->packet, ANNOTATION_NAME, key);
	protobuf_text(&trace->packet, ANNOTATION_STRING, text);
	protobuf_wrap(&trace->packet, EVENT_ANNOTATION, start);
}

void perfetto_slice_end(struct perfetto *trace, uint64_t track, uint64_t from, uint64_t to)
{
	send_event(trace, to > from ? SLICE_BEGIN : INSTANT, track, from);
	if (to > from)
		send_event(trace, SLICE_END, track, to);
}

void perfetto_free(struct perfetto *trace)
{
	free(trace->packet.bytes);
}
