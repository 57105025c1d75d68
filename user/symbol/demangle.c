// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "elf-file.h"
#include "util/util.h"

bool is_mangled(const char *name)
{
	return !strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2);
}

#ifdef HAVE_LIBIBERTY
/* Or its header would declare basename() in another way than string.h does. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

/* A name may refer to its own parts, and so double its length every dozen bytes. */
#define LONGEST_PLAIN 65536

struct demangled {
	jmp_buf too_long;
	size_t len;
	char text[LONGEST_PLAIN];
};

/* A jump is the only way to stop a demangler. These keep their state on the stack. */
static void append(const char *part, size_t len, void *data)
{
	struct demangled *output = data;

	if (len > LONGEST_PLAIN - output->len)
		longjmp(output->too_long, 1);
	memcpy(output->text + output->len, part, len);
	output->len += len;
}

static char *demangle_by(typeof(rust_demangle_callback) *demangler, const char *name, int options)
{
	struct demangled output;

	output.len = 0;
	if (setjmp(output.too_long))
		return NULL;
	if (!demangler(name, options, append, &output))
		return NULL;
	return must(strndup(output.text, output.len));
}

/*
 * With the parameters, which are all that tells overloaded functions apart. Rust's
 * older names are C++'s too, so it goes first. cplus_demangle() would do both, but
 * brings an xcalloc() of its own.
 */
char *demangle(const char *name)
{
	char *plain;

	if (!is_mangled(name))
		return NULL;
	plain = demangle_by(rust_demangle_callback, name, DMGL_PARAMS);
	return plain ?: demangle_by(cplus_demangle_v3_callback, name, DMGL_PARAMS | DMGL_ANSI);
}

const char *const demangle_unsupported;
#else
char *demangle(const char *name)
{
	return NULL;
}

const char *const demangle_unsupported =
	"names of C++ and Rust stay mangled, since this pmcread was built without libiberty; install libiberty-dev (apt) or binutils-devel (dnf), and build it again";
#endif /* HAVE_LIBIBERTY */
