// SPDX-License-Identifier: GPL-2.0-only
/*
 * gprof's histograms, a file for each object. They have no arcs: gprof would print
 * those as numbers of calls, which samples do not tell.
 */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/gmon_out.h>

#include "output/output-dir.h"
#include "profile-formats.h"
#include "util/text.h"

/* gprof's finest. It is slow with many records, and large with one for all the code. */
#define BIN_SIZE 2
#define BINS 512
#define RECORD_SPAN ((uint64_t)BINS * BIN_SIZE)
#define LONGEST_FILE_NAME 200
#define LONGEST_PERIOD (3600.0 * NSEC_PER_SEC)

struct hit {
	const char *name; /* of its file, from the pool */
	bool narrow;
	uint64_t address, events;
};

struct histogram {
	FILE *out;
	bool narrow;
	double unit; /* the events that a count of 1 stands for */
	uint32_t rate; /* counts in a second; 0 unless the event is a clock */
	double owed; /* rounding carries on to the next address, so that sums hold */
	uint64_t start, counts[BINS];
};

static void put_address(const struct histogram *histogram, uint64_t address)
{
	uint32_t narrow = (uint32_t)address;

	if (histogram->narrow)
		fwrite(&narrow, sizeof(narrow), 1, histogram->out);
	else
		fwrite(&address, sizeof(address), 1, histogram->out);
}

/* A bin has 16 bits, but gprof adds up records of the same range. */
static void put_records(struct histogram *histogram)
{
	const uint32_t sizes[] = { BINS, MAX(histogram->rate, 1) };
	char dimension[sizeof(((struct gmon_hist_hdr *)0)->dimen)] = "";

	snprintf(dimension, sizeof(dimension), histogram->rate ? "seconds" : "samples");
	for (;;) {
		uint16_t bins[BINS];
		bool any = false;

		for (int i = 0; i < BINS; i++) {
			bins[i] = (uint16_t)MIN(histogram->counts[i], UINT16_MAX);
			histogram->counts[i] -= bins[i];
			any |= bins[i] != 0;
		}
		if (!any)
			return;
		fputc(GMON_TAG_TIME_HIST, histogram->out);
		put_address(histogram, histogram->start);
		put_address(histogram, histogram->start + RECORD_SPAN);
		fwrite(sizes, sizeof(sizes), 1, histogram->out);
		fwrite(dimension, sizeof(dimension), 1, histogram->out);
		fputc('s', histogram->out);
		fwrite(bins, sizeof(bins), 1, histogram->out);
	}
}

static void put_histogram(struct histogram histogram, const struct hit *hits, size_t n)
{
	const uint32_t version = GMON_VERSION;
	struct gmon_hdr header = { 0 };

	memcpy(header.cookie, GMON_MAGIC, sizeof(header.cookie));
	memcpy(header.version, &version, sizeof(version));
	fwrite(&header, sizeof(header), 1, histogram.out);
	for (const struct hit *hit = hits; hit < hits + n; hit++) {
		uint64_t into = hit->address % RECORD_SPAN;
		double count;

		if (hit->address - into != histogram.start)
			put_records(&histogram);
		histogram.start = hit->address - into;
		histogram.owed += (double)hit->events / histogram.unit;
		count = floor(histogram.owed + 0.5);
		histogram.owed -= count;
		histogram.counts[into / BIN_SIZE] += (uint64_t)count;
	}
	put_records(&histogram);
}

/* The names are anyone's text, so all but the plainest characters become %XX. */
static void put_plainly(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		unsigned char c = (unsigned char)*at;

		if ((c < 0x80 && isalnum(c)) || c == '_' || (at != text && strchr("+-.#", c)))
			fputc(c, out);
		else
			fprintf(out, "%%%02X", c);
	}
}

/* One that is called like a file of another kind must not be added to that. */
static void put_program(FILE *out, const char *name)
{
	if (!strncmp(name, "vm-", strlen("vm-")) || !strcmp(name, "host-kernel") ||
	    !strcmp(name, "vdso"))
		fprintf(out, "%%%02X", *name++);
	put_plainly(out, name);
}

static const char *file_name(const struct profile *profile, const struct dso_key *dso,
			     const struct dso_lookup *lookup)
{
	const char *id = strstr(lookup->dso_name + strlen(basename(dso->path)), "(");
	char *name;
	size_t len;
	FILE *out = must(open_memstream(&name, &len));

	if (dso->kind == DSO_GUEST_KERNEL) {
		fputs("vm-", out);
		put_plainly(out, profile_vm_label(profile, dso->owner) ?: UNKNOWN_LABEL);
	} else if (dso->kind == DSO_KERNEL) {
		fputs("host-kernel", out);
	} else if (!strcmp(dso->path, "[vdso]")) {
		fputs("vdso", out);
	} else {
		put_program(out, basename(dso->path));
	}
	if (id)
		fprintf(out, "-%.*s", (int)strlen(id) - 2, id + 1);
	fclose(out);
	if (len > LONGEST_FILE_NAME) {
		char *whole autofree = name;

		name = xasprintf("%.*s-%u", LONGEST_FILE_NAME, whole, lookup->key);
	}
	return strpool_take(profile->pool, name);
}

static int by_file(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	if (a->name != b->name)
		return strcmp(a->name, b->name);
	return cmp_int(a->address, b->address);
}

struct harvest {
	struct hit *hits;
	size_t n;
	uint64_t samples, left_out;
	double events; /* if the sum wrapped, a count could be any multiple of the samples */
	const char **names; /* by DSO, as far as they are needed */
};

/* gprof takes the addresses for the vmlinux's, and finds some function at most of them. */
static void warn_of_kaslr(const struct dso_key *dso, const struct dso_lookup *lookup,
			  const char *name)
{
	const struct kernel_file *file = lookup->placement.file;
	bool guest = dso->kind == DSO_GUEST_KERNEL;

	if ((guest || dso->kind == DSO_KERNEL) && !(file && file->as_linked))
		notice("%s.gmon has the addresses at which that kernel ran, which gprof misnames after KASLR; undo that with --%svmlinux",
		       name, guest ? "guest-" : "");
}

static void gather(struct harvest *harvest, const struct profile *profile,
		   const struct weight *weight)
{
	const struct addr_location *locations[MAX_DEPTH];
	const struct dso_lookup *lookup;
	uint32_t dso;

	if (!stack_is_shown(profile, locations, profile_bare_stack(profile, weight, locations)))
		return;
	dso = locations[0]->key.dso;
	lookup = hashmap_find(&profile->symbolizer.lookups, &dso);
	harvest->samples += weight->samples;
	harvest->events += (double)weight->events;
	if (!locations[0]->linked) {
		harvest->left_out += weight->samples;
		return;
	}
	if (!harvest->names[dso]) {
		const struct dso_key *key = &dso_at(&profile->maps.dsos, dso)->key;

		harvest->names[dso] = file_name(profile, key, lookup);
		warn_of_kaslr(key, lookup, harvest->names[dso]);
	}
	harvest->hits = grow(harvest->hits, harvest->n, sizeof(struct hit));
	harvest->hits[harvest->n++] = (struct hit){ harvest->names[dso],
						    lookup->file.identity.narrow,
						    locations[0]->address, weight->events };
}

static char *write_file(const struct export_job *job, struct histogram histogram,
			const struct hit *hits, size_t n)
{
	char *name autofree = xasprintf("%s.gmon", hits->name);
	char *error = output_dir_add(job->dir, name, &histogram.out);

	histogram.narrow = hits->narrow;
	if (!error)
		put_histogram(histogram, hits, n);
	return error;
}

static char *write_files(const struct export_job *job, struct harvest *harvest, bool clock)
{
	struct histogram histogram = { .unit = harvest->events / (double)harvest->samples };
	const struct hit *hits = harvest->hits;
	char *error = NULL;

	/* With a rate from 1 to 2^32 - 1, absurd periods can only be shown as samples. */
	if (clock && histogram.unit >= 1 && histogram.unit <= LONGEST_PERIOD) {
		histogram.rate = (uint32_t)ceil(NSEC_PER_SEC / histogram.unit);
		histogram.unit = (double)NSEC_PER_SEC / histogram.rate;
	}
	qsort(harvest->hits, harvest->n, sizeof(*hits), by_file);
	for (size_t first = 0, i = 1; !error && first < harvest->n; i++) {
		if (i < harvest->n && hits[i].name == hits[first].name)
			continue;
		error = write_file(job, histogram, hits + first, i - first);
		first = i;
	}
	return error;
}

char *write_gmon(const struct export_job *job, const struct profile *profile, unsigned int event)
{
	struct harvest harvest = { .names = xcalloc(profile->maps.dsos.n, sizeof(char *)) };
	char *error;

	hashmap_for_each(const struct weight, weight, &profile->weights)
		if (setting_of(profile, weight)->key.event == event)
			gather(&harvest, profile, weight);
	if (harvest.left_out)
		notice("%" PRIu64
		       " samples are left out, since gprof has no file for them: those of guests' unknown programs, JITs, modules and programs that were not found",
		       harvest.left_out);
	if (harvest.n && harvest.events > 0)
		error = write_files(job, &harvest,
				    event_is_time(&job->model->events->events[event]));
	else
		error = xstrdup(
			"no sample is in a program or a kernel, so there is no file for gprof; pmcread report shows where they are");
	free(harvest.hits);
	free(harvest.names);
	return error;
}
