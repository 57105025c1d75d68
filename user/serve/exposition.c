// SPDX-License-Identifier: GPL-2.0-only
/* No stdio here: a scrape has up to some 100,000 lines, and printf() would be most of it. */
#include <stdlib.h>
#include <string.h>

#include "exposition.h"
#include "families.h"
#include "util/strbuf.h"
#include "util/text.h"

/* A name is repeated in each of its series. */
#define LONGEST_LABEL 255

struct exposition {
	struct snapshot *snapshot;
	enum dialect dialect;
	char *event_names[MAX_EVENTS]; /* escaped */

	const struct family *family; /* NULL after the last */
	size_t next_owner;
	struct series_owner place;
	bool headed; /* the family has its HELP and TYPE */
	bool labelled; /* the sample has a label */

	struct strbuf piece;
	size_t taken; /* of that */
};

char *exposition_escape(const char *text)
{
	char *cut autofree = name_cut(xstrdup(text), LONGEST_LABEL);
	char *safe autofree = text_for_terminal(cut);
	char *escaped = xcalloc(2 * strlen(safe) + 1, 1), *to = escaped;

	for (const char *from = safe; *from; from++) {
		if (*from == '"' || *from == '\\')
			*to++ = '\\';
		*to++ = *from;
	}
	return escaped;
}

static inline void put(struct exposition *out, const char *text)
{
	strbuf_add(&out->piece, text);
}

static void put_scaled(struct exposition *out, uint64_t n, unsigned int places)
{
	char digits[NUMBER_SIZE], *end = digits + sizeof(digits), *first = end;

	for (; places && !(n % 10); places--)
		n /= 10;
	for (unsigned int i = 0; n || i <= places; i++, n /= 10) {
		if (i && i == places)
			*--first = '.';
		*--first = (char)('0' + n % 10);
	}
	strbuf_add_bytes(&out->piece, first, (size_t)(end - first));
}

/* OpenMetrics leaves "_total" out of a counter's family, and Prometheus does not. */
static void put_comment(struct exposition *out, const char *kind, const char *text)
{
	put(out, kind);
	put(out, out->family->name);
	if (out->family->counter && out->dialect == DIALECT_PROMETHEUS)
		put(out, "_total");
	put(out, " ");
	put(out, text);
	put(out, "\n");
}

static void put_key(struct exposition *out, const char *key)
{
	put(out, out->labelled ? "," : "{");
	put(out, key);
	put(out, "=\"");
	out->labelled = true;
}

void sample_begin(struct exposition *out)
{
	const struct family *family = out->family;
	const struct owner_totals *totals = out->place.totals;

	if (!out->headed) {
		put_comment(out, "# HELP ", family->help);
		put_comment(out, "# TYPE ", family->counter ? "counter" : "gauge");
		out->headed = true;
	}
	put(out, family->name);
	if (family->counter)
		put(out, "_total");
	out->labelled = totals;
	if (!totals)
		return;
	put(out, "{");
	put(out, totals->labels);
	if (!out->place.row)
		return;
	put_key(out, "vcpu");
	put_scaled(out, totals->vcpus[out->place.row - 1].id, 0);
	put(out, "\"");
}

static bool is_plain(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
			return false;
	return true;
}

void sample_label(struct exposition *out, const char *key, const char *text)
{
	char *escaped autofree = is_plain(text) ? NULL : exposition_escape(text);

	put_key(out, key);
	put(out, escaped ?: text);
	put(out, "\"");
}

void sample_labels(struct exposition *out, const char *labels)
{
	put(out, labels);
}

void sample_label_event(struct exposition *out, unsigned int event)
{
	put_key(out, "event");
	put(out, out->event_names[event]);
	put(out, "\"");
}

void sample_end_decimal(struct exposition *out, uint64_t n, unsigned int places)
{
	put(out, out->labelled ? "} " : " ");
	put_scaled(out, n, places);
	put(out, "\n");
}

void sample_end(struct exposition *out, uint64_t n)
{
	sample_end_decimal(out, n, 0);
}

static void put_owner(struct exposition *out, const struct owner_totals *totals)
{
	enum scope scope = out->family->scope;
	size_t end = scope == OF_VCPU ? totals->nr_rows : 1;

	if ((scope == OF_HOST) == (totals->kind == ROW_VM))
		return;
	for (size_t row = scope == OF_VCPU; row < end; row++) {
		out->place = (struct series_owner){ out->snapshot, totals, row };
		out->family->put(out, &out->place);
	}
}

/* One owner's samples in one family, which may be none. */
static void make_piece(struct exposition *out)
{
	out->piece.len = out->taken = 0;
	if (!out->family->name) {
		if (out->dialect == DIALECT_OPENMETRICS)
			put(out, "# EOF\n");
		out->family = NULL;
		return;
	}
	if (out->family->scope == OF_EXPORTER) {
		out->place = (struct series_owner){ .snapshot = out->snapshot };
		out->family->put(out, &out->place);
	} else if (out->next_owner < out->snapshot->nr_owners) {
		put_owner(out, out->snapshot->owners[out->next_owner++]);
		return;
	}
	out->family++;
	out->next_owner = 0;
	out->headed = false;
}

size_t exposition_read(struct exposition *out, char *to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		size_t n = MIN(size - done, out->piece.len - out->taken);

		if (n) {
			memcpy(to + done, out->piece.text + out->taken, n);
			out->taken += n;
			done += n;
		} else if (out->family) {
			make_piece(out);
		} else {
			break;
		}
	}
	return done;
}

struct exposition *exposition_new(struct snapshot *snapshot, enum dialect dialect)
{
	struct exposition *out = xcalloc(1, sizeof(*out));

	out->snapshot = snapshot_hold(snapshot);
	out->dialect = dialect;
	out->family = families;
	for (unsigned int i = 0; i < snapshot->events->n; i++)
		out->event_names[i] = exposition_escape(snapshot->events->events[i].name);
	return out;
}

void exposition_free(struct exposition *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(out->event_names); i++)
		free(out->event_names[i]);
	snapshot_release(out->snapshot);
	free(out->piece.text);
	free(out);
}
