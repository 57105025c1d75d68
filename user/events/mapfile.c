// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which files under --events-dir are this CPU's: those that a mapfile.csv names,
 * in the kernel's tree or in Intel's, or else all in the directory itself.
 */
#include <dirent.h>
#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog.h"
#include "util/util.h"

/* Only Intel's has the last three. */
enum mapfile_column {
	PATTERN,
	VERSION,
	PLACE,
	KIND,
	CORE_TYPE,
	NATIVE_MODEL,
	ROLE,
	NR_COLUMNS
};

struct mapfile_line {
	char *columns[NR_COLUMNS];
};

static bool is_json(const char *name)
{
	size_t len = strlen(name);

	return len > 5 && !strcasecmp(name + len - 5, ".json");
}

static int is_table(const struct dirent *entry)
{
	return *entry->d_name != '.' && is_json(entry->d_name);
}

static char *read_directory(struct tables *tables, const struct cpu *cpu, const char *dir)
{
	struct dirent **entries;
	int n = scandir(dir, &entries, is_table, alphasort);
	char *error = NULL;

	if (n < 0)
		return xasprintf("cannot read the directory %s: %s", dir, strerror(errno));
	for (int i = 0; i < n; i++) {
		char *path autofree = xasprintf("%s/%s", dir, entries[i]->d_name);

		if (!error)
			error = tables_read(tables, cpu, path, CORE_ANY);
		free(entries[i]);
	}
	free(entries);
	return error;
}

/* A pattern may leave out the stepping, and on POWER the "0x". */
static bool matches(const char *pattern, const struct cpu *cpu)
{
	char *whole autofree = xasprintf("^(0x)?(%s)(-[0-9A-F])?$", pattern);
	regex_t regex;
	bool match = !regcomp(&regex, whole, REG_EXTENDED | REG_ICASE);

	if (match) {
		match = !regexec(&regex, cpu->id, 0, NULL, 0);
		regfree(&regex);
	}
	return match;
}

static void free_line(struct mapfile_line *line)
{
	for (int i = 0; i < NR_COLUMNS; i++)
		free(line->columns[i]);
	*line = (struct mapfile_line){ 0 };
}

/* Takes lines off @text up to the next that has core events for @cpu. */
static bool next_line(char **text, const struct cpu *cpu, struct mapfile_line *line)
{
	while (*text) {
		char *rest = strsep(text, "\r\n");

		free_line(line);
		for (int i = 0; i < NR_COLUMNS; i++) {
			const char *column = rest ? strsep(&rest, ",") : "";

			line->columns[i] = trimmed(column, strlen(column));
		}
		if ((!strcasecmp(line->columns[KIND], "core") ||
		     !strcasecmp(line->columns[KIND], "hybridcore")) &&
		    strcasecmp(line->columns[ROLE], "LowPower_Atom") != 0 &&
		    matches(line->columns[PATTERN], cpu))
			return true;
	}
	return false;
}

static enum core_type role_of(const struct mapfile_line *line)
{
	if (!*line->columns[ROLE])
		return CORE_ANY;
	return !strcasecmp(line->columns[ROLE], "Core") ? CORE_PERFORMANCE : CORE_EFFICIENT;
}

/* The kernel's first match names a directory; each of Intel's names a file. */
static char *read_mapped(struct tables *tables, const struct cpu *cpu, const char *dir,
			 char *mapfile)
{
	struct mapfile_line line = { 0 };
	bool found = false, more = true;
	char *error = NULL;

	while (!error && more && next_line(&mapfile, cpu, &line)) {
		char *path autofree = xasprintf("%s/%s", dir, line.columns[PLACE]);

		found = true;
		more = is_json(path);
		error = more ? tables_read(tables, cpu, path, role_of(&line)) :
			       read_directory(tables, cpu, path);
	}
	free_line(&line);
	if (!found)
		return xasprintf(
			"%s/mapfile.csv has no line for %s; get newer tables, or name the directory of one model",
			dir, cpu->id);
	return error;
}

static char *read_mapfile(const char *dir)
{
	char *path autofree = xasprintf("%s/mapfile.csv", dir);

	return read_text_file(path, NULL);
}

/* Another model's tables would give plausible counts of the wrong events. */
static char *check_model(const struct cpu *cpu, const char *dir)
{
	char *real autofree = realpath(dir, NULL), *parent autofree = xasprintf("%s/..", dir);
	char *mapfile autofree = read_mapfile(parent), *rest = mapfile, *error = NULL;
	struct mapfile_line line = { 0 };

	if (real && next_line(&rest, cpu, &line) && !is_json(line.columns[PLACE]) &&
	    strcmp(line.columns[PLACE], strrchr(real, '/') + 1) != 0)
		error = xasprintf("%s is for another CPU; the tables for %s are in %s/%s", dir,
				  cpu->id, parent, line.columns[PLACE]);
	free_line(&line);
	return error;
}

static char *load(struct tables *tables, const struct cpu *cpu, const char *top)
{
	static const char *const ways[] = { NULL, "", "arch/", "tools/perf/pmu-events/arch/" };
	const char *arch = cpu->uarch & ANY_POWER ? "powerpc" : "x86";
	char *error = NULL, *mapfile = NULL;

	for (size_t i = 0; !mapfile && i < ARRAY_SIZE(ways); i++) {
		char *dir autofree = ways[i] ? xasprintf("%s/%s%s", top, ways[i], arch) :
					       xstrdup(top);

		mapfile = read_mapfile(dir);
		if (mapfile)
			error = read_mapped(tables, cpu, dir, mapfile);
	}
	if (mapfile) {
		free(mapfile);
		return error;
	}
	error = check_model(cpu, top);
	return error ?: read_directory(tables, cpu, top);
}

bool tables_are_installed(void)
{
	return !access(INSTALLED_TABLES, F_OK);
}

char *tables_load(struct tables *tables, const struct cpu *cpu, const char *dir)
{
	char *error = load(tables, cpu, dir);

	if (error || tables->n)
		return error;
	return xasprintf(
		"no core events in %s; --events-dir takes a directory of JSON tables, such as tools/perf/pmu-events in the kernel's source",
		dir);
}
