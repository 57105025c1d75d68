// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "abi.h"

static const struct part {
	const char *name;
	void (*test)(void);
} parts[] = {
	{ "accounts", test_accounts },	   { "boundaries", test_boundaries },
	{ "faults", test_faults },	   { "limits", test_limits },
	{ "losses", test_losses },	   { "mappings", test_mappings },
	{ "markers", test_markers },	   { "overflows", test_overflows },
	{ "privileges", test_privileges }, { "races", test_races },
	{ "readings", test_readings },	   { "reloads", test_reloads },
	{ "requests", test_requests },	   { "rings", test_rings },
	{ "inspection", test_inspection },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		const struct part *part = parts;

		while (strcmp(part->name, argv[i]))
			if (++part == parts + COUNT(parts))
				errx(2, "there is no part '%s'", argv[i]);
		part->test();
	}
	return 0;
}
