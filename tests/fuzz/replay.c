// SPDX-License-Identifier: GPL-2.0-only
/* TARGET FILE...: gives each file to a target once, where there is no libFuzzer. */
#include <err.h>
#include <fcntl.h>

#include "fuzz.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		size_t size;
		char *text = read_file(AT_FDCWD, argv[i], &size);
		void *data;

		if (!text)
			err(EXIT_FAILURE, "%s", argv[i]);
		data = copy_exactly(text, size);
		free(text);
		LLVMFuzzerTestOneInput(data, size);
		free(data);
	}
	return EXIT_SUCCESS;
}
