// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "binary.h"

static bool is_mangled(const char *name)
{
	return !strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2);
}

#ifdef HAVE_LIBIBERTY
/* Or its header would declare basename() in another way than string.h does. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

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
	plain = rust_demangle(name, DMGL_PARAMS);
	return plain ? plain : cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
}

const char *why_mangled(const char *name)
{
	return NULL;
}
#else
char *demangle(const char *name)
{
	return NULL;
}

const char *why_mangled(const char *name)
{
	if (!is_mangled(name))
		return NULL;
	return "names of C++ and Rust stay mangled, since this pmcread was built without libiberty; install libiberty-dev (apt) or binutils-devel (dnf), and build it again";
}
#endif /* HAVE_LIBIBERTY */
