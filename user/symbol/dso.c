// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "dso.h"

#define DELETED " (deleted)"

struct numbered {
	struct dso_key key;
	uint32_t number;
};

int compare_dso_offsets(const void *left, const void *right)
{
	const struct dso_offset *a = left, *b = right;

	return cmp_int(a->dso, b->dso) ?: cmp_int(a->offset, b->offset);
}

void dsos_init(struct dsos *dsos)
{
	*dsos = (struct dsos){ .numbers = HASHMAP_OF(struct numbered) };
	dsos_add(dsos, (struct dso_key){ .path = "[no address]" });
	dsos_add(dsos, (struct dso_key){ .path = "[unknown]" });
	dsos_add(dsos, (struct dso_key){ .kind = DSO_KERNEL, .path = "[kernel]" });
	dsos_add(dsos, (struct dso_key){ .kind = DSO_MODULE, .path = "[kernel]" });
	dso_at(dsos, DSO_OF_GONE_CODE)->gone = true;
}

void dsos_free(struct dsos *dsos)
{
	free(dsos->all);
	strpool_free(&dsos->pool);
	hashmap_free(&dsos->numbers);
}

static struct numbered *enter(struct dsos *dsos, struct dso_key key)
{
	key.path = strpool_add(&dsos->pool, key.path);
	if (key.function)
		key.function = strpool_add(&dsos->pool, key.function);
	return hashmap_get(&dsos->numbers, &key);
}

uint32_t dsos_add(struct dsos *dsos, struct dso_key key)
{
	uint32_t known = dsos->numbers.n;
	struct numbered *entry = enter(dsos, key);

	if (dsos->numbers.n == known)
		return entry->number;
	while (dsos->unswept < dsos->n && dsos->all[dsos->unswept].key.path)
		dsos->unswept++;
	if (dsos->unswept == dsos->n)
		dsos->all = grow(dsos->all, dsos->n++, sizeof(*dsos->all));
	entry->number = dsos->unswept;
	dsos->all[entry->number] = (struct dso){ .key = entry->key };
	return entry->number;
}

void dsos_sweep(struct dsos *dsos)
{
	struct strpool old = dsos->pool;

	dsos->pool = (struct strpool){ 0 };
	hashmap_free(&dsos->numbers);
	for (uint32_t i = 0; i < dsos->n; i++) {
		struct dso *dso = &dsos->all[i];
		struct numbered *entry;

		if (!dso->needed && i >= NR_FIXED_DSOS) {
			*dso = (struct dso){ 0 };
			continue;
		}
		entry = enter(dsos, dso->key);
		entry->number = i;
		dso->key = entry->key;
		dso->needed = false;
	}
	dsos->unswept = 0;
	strpool_free(&old);
}

bool dso_owns(const struct dso *dso, const struct symbol *symbol)
{
	size_t len = symbol->module ? strlen(symbol->module) : 0;

	if (!symbol->module)
		return true;
	return dso->key.kind == DSO_MODULE && !strncmp(dso->key.path + 1, symbol->module, len) &&
	       !strcmp(dso->key.path + 1 + len, "]");
}

bool is_made_by_kernel(const struct symbol *symbol)
{
	return symbol->module && (!strcmp(symbol->module, "bpf") ||
				  !strncmp(symbol->module, "__builtin__", strlen("__builtin__")));
}

const char *made_by(const char *function)
{
	if (!strncmp(function, "bpf_", strlen("bpf_")))
		return "bpf";
	return strstr(function, "kprobe") ? "__builtin__kprobes" : "__builtin__ftrace";
}

/* The kernel backs shared and huge anonymous memory with files of these names. */
bool map_is_anonymous(const struct pmc_record_map *map)
{
	static const char *const prefixes[] = {
		"[anon", "[heap]", "[stack", "/memfd:", "/SYSV", "/dev/zero", "/anon_hugepage",
	};
	const struct pmc_file_id *id = pmc_map_file_id(map);
	const char *path = pmc_text(&map->header);

	if (id && id->size)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return !*path;
}

uint32_t dsos_add_file(struct dsos *dsos, const struct pmc_record_map *map, uint64_t realtime)
{
	struct mapped_inode where = mapped_inode_of(map, realtime);
	const struct pmc_file_id *id = pmc_map_file_id(map);
	char *path autofree = xstrdup(pmc_text(&map->header));
	struct dso_key key = { .kind = DSO_FILE, .path = path };
	char *tail = path + strlen(path) - MIN(strlen(path), strlen(DELETED));
	struct dso *dso;
	uint32_t number;

	if (!strcmp(tail, DELETED))
		*tail = '\0';
	if (id && id->size) {
		key.id = *id;
	} else {
		key.device = where.device;
		key.inode = where.inode;
	}
	number = dsos_add(dsos, key);
	dso = dso_at(dsos, number);
	if (!dso->mapped)
		dso->mapped = where.when;
	return number;
}
