// SPDX-License-Identifier: GPL-2.0-only
/* Finding the objects and functions that a user names. */
#include <string.h>

#include "profile.h"

typedef bool match_fn(const struct profile *profile, const struct addr_location *al,
		      const char *name, bool any_case);

/* The parameters may be left out, and so may the mark of one that is inlined. */
static bool is_function(const struct profile *profile, const struct addr_location *al,
			const char *name, bool any_case)
{
	size_t len = strlen(name);

	return !(any_case ? strncasecmp : strncmp)(al->symbol, name, len) &&
	       (strchr("(", al->symbol[len]) || !strcmp(al->symbol + len, INLINED_SUFFIX));
}

static bool is_dso(const struct profile *profile, const struct addr_location *al, const char *name,
		   bool any_case)
{
	int (*compare)(const char *, const char *) = any_case ? strcasecmp : strcmp;
	const char *path = dso_at(&profile->maps.dsos, al->key.dso)->key.path;

	if (!strcmp(name, "[kernel.kallsyms]"))
		name = "[kernel]";
	return !compare(name, al->dso_name) || !compare(name, path) ||
	       (*path == '/' && !compare(name, basename(path)));
}

/* Letter case counts only where it has to. Returns whether any has that name. */
static bool mark(struct profile *profile, match_fn *matches, const char *name, enum frame_mark bit)
{
	bool any = false;

	for (int any_case = 0; any_case < 2 && !any; any_case++) {
		hashmap_for_each(struct addr_location, al, &profile->locations) {
			for (uint32_t i = 0; i <= (al->frames ? al->nr_inlined + 1 : 0); i++) {
				struct addr_location *frame = i ? &al->frames[i - 1] : al;

				if (matches(profile, frame, name, any_case)) {
					frame->marks |= bit;
					any = true;
				}
			}
		}
	}
	return any;
}

void profile_mark(struct profile *profile)
{
	const struct profile_filter *choice = profile->choice;

	profile->needed_marks = (choice->dsos.n ? MARK_DSO : 0) |
				(choice->symbols.n ? MARK_SYMBOL : 0);
	profile->missing_dso = profile->missing_symbol = NULL;
	for (size_t i = 0; i < choice->dsos.n; i++)
		if (!mark(profile, is_dso, choice->dsos.of[i], MARK_DSO))
			profile->missing_dso = choice->dsos.of[i];
	for (size_t i = 0; i < choice->symbols.n; i++)
		if (!mark(profile, is_function, choice->symbols.of[i], MARK_SYMBOL))
			profile->missing_symbol = choice->symbols.of[i];
	if (choice->function)
		mark(profile, is_function, choice->function, MARK_FUNCTION);
}

bool stack_is_shown(const struct profile *profile, const struct addr_location *const *locations,
		    unsigned int n)
{
	while (n--)
		if (frame_is_shown(profile, locations[n]))
			return true;
	return false;
}
