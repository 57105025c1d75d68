// SPDX-License-Identifier: GPL-2.0-only
/* pprof's format. The numbers are those of its profile.proto. */
#include <string.h>

#include "profile-formats.h"
#include "stream/info.h"
#include "util/protobuf.h"

enum pprof_field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,

	TYPE_NAME = 1,
	TYPE_UNIT,

	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL,

	LABEL_KEY = 1,
	LABEL_TEXT,

	ANY_ID = 1,

	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,

	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS,
	LOCATION_LINE,

	LINE_FUNCTION = 1,
	LINE_NUMBER,

	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

struct string {
	const char *key; /* from the pool */
};

struct function {
	struct {
		uint32_t name, file;
	} key;
};

struct pprof {
	const struct profile *profile;
	FILE *out;
	struct protobuf message;
	struct hashmap strings, functions, mappings; /* an id is a number plus 1, but for strings */
};

static void send(struct pprof *pprof, enum pprof_field field)
{
	protobuf_wrap(&pprof->message, field, 0);
	protobuf_flush(&pprof->message, pprof->out);
}

static uint32_t string_of(struct pprof *pprof, const char *text)
{
	text = strpool_add(pprof->profile->pool, text);
	return hashmap_add(&pprof->strings, &text);
}

static void put_string(struct pprof *pprof, enum pprof_field field, const char *text)
{
	protobuf_number(&pprof->message, field, string_of(pprof, text));
}

static void send_type(struct pprof *pprof, enum pprof_field field, const char *name,
		      const char *unit)
{
	put_string(pprof, TYPE_NAME, name);
	put_string(pprof, TYPE_UNIT, unit);
	send(pprof, field);
}

static void put_label(struct pprof *pprof, const struct setting *setting, enum key key)
{
	size_t start = pprof->message.size;

	if (!setting->labels[key])
		return;
	put_string(pprof, LABEL_KEY, key_names[key]);
	protobuf_number(&pprof->message, LABEL_TEXT,
			hashmap_add(&pprof->strings, &setting->labels[key]));
	protobuf_wrap(&pprof->message, SAMPLE_LABEL, start);
}

/* A location holds the functions that are inlined at it. */
static void send_sample(struct pprof *pprof, const struct weight *weight)
{
	const struct profile *profile = pprof->profile;
	const struct addr_location *first = hashmap_at(&profile->locations, 0);
	const struct addr_location *locations[MAX_STACK_DEPTH];
	struct protobuf *message = &pprof->message;
	unsigned int n = profile_stack(profile, weight, locations);
	size_t start;

	if (!stack_is_shown(profile, locations, n))
		return;
	n = profile_bare_stack(profile, weight, locations);
	for (unsigned int i = 0; i < n; i++)
		protobuf_varint(message, (uint64_t)(locations[i] - first) + 1);
	protobuf_wrap(message, SAMPLE_LOCATIONS, 0);
	start = message->size;
	protobuf_varint(message, weight->samples);
	protobuf_varint(message, weight->events);
	protobuf_wrap(message, SAMPLE_VALUES, start);
	put_label(pprof, setting_of(profile, weight), KEY_VM);
	put_label(pprof, setting_of(profile, weight), KEY_COMM);
	put_label(pprof, setting_of(profile, weight), KEY_PID);
	send(pprof, PROFILE_SAMPLE);
}

static void put_line(struct pprof *pprof, const struct addr_location *frame)
{
	size_t len = strlen(frame->symbol) - (frame->is_inlined ? strlen(INLINED_SUFFIX) : 0);
	char *name autofree = must(strndup(frame->symbol, len));
	char *file autofree = xstrdup(frame->line ?: ""), *number = strrchr(file, ':');
	size_t start = pprof->message.size;
	struct function function;

	if (number) {
		*number = '\0';
		protobuf_number(&pprof->message, LINE_NUMBER, strtoull(number + 1, NULL, 10));
	}
	function = (struct function){ { string_of(pprof, name), string_of(pprof, file) } };
	protobuf_number(&pprof->message, LINE_FUNCTION,
			hashmap_add(&pprof->functions, &function) + 1);
	protobuf_wrap(&pprof->message, LOCATION_LINE, start);
}

static void send_location(struct pprof *pprof, uint32_t number)
{
	const struct addr_location *al = hashmap_at(&pprof->profile->locations, number);

	protobuf_number(&pprof->message, ANY_ID, number + 1);
	protobuf_number(&pprof->message, LOCATION_MAPPING,
			hashmap_add(&pprof->mappings, &al->key.dso) + 1);
	protobuf_number(&pprof->message, LOCATION_ADDRESS, al->key.offset);
	for (uint32_t i = 0; i <= al->nr_inlined; i++)
		put_line(pprof, al->frames ? &al->frames[i] : al);
	send(pprof, PROFILE_LOCATION);
}

/* Each is as if mapped whole at 0, since processes share it here. */
static void send_mapping(struct pprof *pprof, uint32_t number)
{
	const struct dso_key *key = &dso_at(&pprof->profile->maps.dsos,
					    *(uint32_t *)hashmap_at(&pprof->mappings, number))
					     ->key;
	char id[ID_TEXT_SIZE];

	protobuf_number(&pprof->message, ANY_ID, number + 1);
	protobuf_number(&pprof->message, MAPPING_LIMIT, UINT64_MAX);
	put_string(pprof, MAPPING_FILE, key->path);
	if (!(key->id.flags & PMC_FILE_CHECKSUM))
		put_string(pprof, MAPPING_BUILD_ID, file_id_text(id, &key->id));
	protobuf_number(&pprof->message, MAPPING_HAS_FUNCTIONS, 1);
	send(pprof, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the program: here, the file that is no library. */
static void add_program(struct pprof *pprof)
{
	hashmap_for_each(const struct addr_location, al, &pprof->profile->locations) {
		const char *path = dso_at(&pprof->profile->maps.dsos, al->key.dso)->key.path;

		if (path && *path == '/' && !strstr(path, ".so")) {
			hashmap_add(&pprof->mappings, &al->key.dso);
			return;
		}
	}
}

static void send_names(struct pprof *pprof)
{
	for (uint32_t i = 0; i < pprof->mappings.n; i++)
		send_mapping(pprof, i);
	for (uint32_t i = 0; i < pprof->functions.n; i++) {
		const struct function *function = hashmap_at(&pprof->functions, i);

		protobuf_number(&pprof->message, ANY_ID, i + 1);
		protobuf_number(&pprof->message, FUNCTION_NAME, function->key.name);
		protobuf_number(&pprof->message, FUNCTION_FILE, function->key.file);
		send(pprof, PROFILE_FUNCTION);
	}
	hashmap_for_each(struct string, string, &pprof->strings) {
		protobuf_text(&pprof->message, PROFILE_STRING, string->key);
		protobuf_flush(&pprof->message, pprof->out);
	}
}

static void send_description(struct pprof *pprof, const struct event *event)
{
	const struct model *model = pprof->profile->model;
	const char *unit = event_is_time(event) ? "nanoseconds" : "count";

	string_of(pprof, "");
	send_type(pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
	send_type(pprof, PROFILE_SAMPLE_TYPE, event->name, unit);
	send_type(pprof, PROFILE_PERIOD_TYPE, event->name, unit);
	protobuf_number(&pprof->message, PROFILE_PERIOD, model->events->sampling.period);
	protobuf_number(&pprof->message, PROFILE_TIME,
			model->start_time + pprof->profile->maps.realtime);
	protobuf_number(&pprof->message, PROFILE_DURATION, model->to - model->start_time);
	protobuf_flush(&pprof->message, pprof->out);
}

char *write_pprof(const struct export_job *job, const struct profile *profile, unsigned int event)
{
	struct pprof pprof = {
		.profile = profile,
		.out = job->out,
		.strings = HASHMAP_OF(struct string),
		.functions = HASHMAP_OF(struct function),
		.mappings = { .item_size = sizeof(uint32_t), .key_size = sizeof(uint32_t) },
	};

	add_program(&pprof);
	send_description(&pprof, &profile->model->events->events[event]);
	hashmap_for_each(const struct weight, weight, &profile->weights)
		if (setting_of(profile, weight)->key.event == event)
			send_sample(&pprof, weight);
	for (uint32_t i = 0; i < profile->locations.n; i++)
		send_location(&pprof, i);
	send_names(&pprof);
	hashmap_free(&pprof.strings);
	hashmap_free(&pprof.functions);
	hashmap_free(&pprof.mappings);
	free(pprof.message.bytes);
	return NULL;
}
