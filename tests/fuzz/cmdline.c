// SPDX-License-Identifier: GPL-2.0-only
/* A VMM's /proc/PID/cmdline, which any user of KVM chooses. */
#include "count/vm-name.h"
#include "fuzz.h"
#include "util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *cmdline = copy_as_text(data, size), *shown;
	struct vm_name label;

	vm_name_from_cmdline(&label, cmdline, size, "comm", 42);
	require(*label.name);
	require(!*label.uuid || strspn(label.uuid, "0123456789abcdef-") == UUID_LENGTH);

	shown = text_for_terminal(label.name);
	for (const char *at = shown; *at; at++)
		require((unsigned char)*at >= ' ' && *at != '\177');
	free(shown);
	free(label.name);
	free(cmdline);
	return 0;
}
