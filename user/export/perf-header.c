// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file is the header, the events' ids, their attributes, the records, a table of
 * features and the features. All before the records is written last, so perf refuses
 * a file that was left unfinished.
 */
#include <stdlib.h>
#include <string.h>

#include "perf-header.h"
#include "util/text.h"

#define TEXT_ALIGNMENT 64

/* Their numbers are perf's. */
enum feature {
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_EVENT_DESC = 12,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_CLOCKID = 23,
	FEATURE_CLOCK_DATA = 29,
	NR_FEATURES
};

struct section {
	uint64_t offset, size;
};

struct perf_header {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, unused;
	uint64_t features[4];
};

/* Every release of perf reads this size, whatever headers this was built with. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER5
#define ATTR_ENTRY_SIZE (ATTR_SIZE + sizeof(struct section))

static void put_u32(FILE *out, uint32_t n)
{
	fwrite(&n, sizeof(n), 1, out);
}

static void put_u64(FILE *out, uint64_t n)
{
	fwrite(&n, sizeof(n), 1, out);
}

static void put_zeros(FILE *out, size_t n)
{
	while (n--)
		fputc(0, out);
}

/* perf prints these as they are. */
static void put_text(FILE *out, const char *text)
{
	char *safe;
	size_t len, size;

	if (!text)
		return;
	safe = text_for_terminal(text);
	len = strlen(safe);
	size = roundup(len + 1, TEXT_ALIGNMENT);
	put_u32(out, (uint32_t)size);
	fputs(safe, out);
	put_zeros(out, size - len);
	free(safe);
}

static void put_attr(FILE *out, const struct perf_file_event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = ATTR_SIZE;
	fwrite(&attr, ATTR_SIZE, 1, out);
}

static void put_event_names(FILE *out, const struct perf_file *file)
{
	put_u32(out, file->nr_events);
	put_u32(out, ATTR_SIZE);
	for (unsigned int i = 0; i < file->nr_events; i++) {
		put_attr(out, &file->events[i]);
		put_u32(out, 1);
		put_text(out, file->events[i].name);
		put_u64(out, perf_file_id(file, &file->events[i]));
	}
}

static void put_clock(FILE *out, const struct perf_file *file)
{
	const uint32_t version = 1;

	if (!file->realtime_ns)
		return;
	put_u32(out, version);
	put_u32(out, CLOCK_MONOTONIC);
	put_u64(out, file->realtime_ns);
	put_u64(out, file->monotonic_ns);
}

/* Writes nothing for one that the file does not have. */
static void put_feature(FILE *out, const struct perf_file *file, enum feature feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		put_text(out, file->host);
		break;
	case FEATURE_OSRELEASE:
		put_text(out, file->kernel);
		break;
	case FEATURE_ARCH:
		put_text(out, file->machine);
		break;
	case FEATURE_NRCPUS:
		put_u32(out, file->nr_cpus);
		put_u32(out, file->nr_cpus_online);
		break;
	case FEATURE_CPUDESC:
		put_text(out, file->pmu);
		break;
	case FEATURE_EVENT_DESC:
		put_event_names(out, file);
		break;
	case FEATURE_SAMPLE_TIME:
		put_u64(out, file->first_sample);
		put_u64(out, file->last_sample);
		break;
	case FEATURE_CLOCKID:
		put_u64(out, 1); /* the clock's resolution, in nanoseconds */
		break;
	case FEATURE_CLOCK_DATA:
		put_clock(out, file);
		break;
	default:
		break;
	}
}

/* Returns a bit for each that it has written, at @offset. */
static uint64_t put_features(const struct perf_file *file, uint64_t offset)
{
	struct section table[NR_FEATURES];
	uint64_t present = 0;
	size_t n = 0, size = 0;
	char *bytes;
	FILE *draft = must(open_memstream(&bytes, &size));

	for (int feature = 0; feature < NR_FEATURES; feature++) {
		size_t start = size;

		put_feature(draft, file, feature);
		fflush(draft);
		if (size == start)
			continue;
		table[n++] = (struct section){ start, size - start };
		present |= 1ULL << feature;
	}
	fclose(draft);
	for (size_t i = 0; i < n; i++)
		table[i].offset += offset + n * sizeof(*table);
	fwrite(table, sizeof(*table), n, file->out);
	fwrite(bytes, 1, size, file->out);
	free(bytes);
	return present;
}

static struct perf_header lay_out(const struct perf_file *file)
{
	struct perf_header header = {
		.magic = { 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' },
		.size = sizeof(header),
		.attr_size = ATTR_ENTRY_SIZE,
		.attrs = { sizeof(header) + (1 + file->nr_events) * sizeof(uint64_t),
			   file->nr_events * ATTR_ENTRY_SIZE },
	};

	header.data.offset = header.attrs.offset + header.attrs.size;
	return header;
}

void perf_file_begin(struct perf_file *file)
{
	put_zeros(file->out, lay_out(file).data.offset);
}

static void put_front(const struct perf_file *file, const struct perf_header *header)
{
	fwrite(header, sizeof(*header), 1, file->out);
	put_u64(file->out, PERF_SPARE_ID);
	for (unsigned int i = 0; i < file->nr_events; i++)
		put_u64(file->out, perf_file_id(file, &file->events[i]));
	for (unsigned int i = 0; i < file->nr_events; i++) {
		put_attr(file->out, &file->events[i]);
		put_u64(file->out, sizeof(*header) + (i ? 1 + i : 0) * sizeof(uint64_t));
		put_u64(file->out, (i ? 1 : 2) * sizeof(uint64_t));
	}
}

bool perf_file_end(struct perf_file *file)
{
	struct perf_header header = lay_out(file);
	off_t end = ftello(file->out);

	header.data.size = (uint64_t)end - header.data.offset;
	header.features[0] = put_features(file, (uint64_t)end);
	if (end < 0 || fseeko(file->out, 0, SEEK_SET))
		return false;
	if (!ferror(file->out))
		put_front(file, &header);
	return true;
}
