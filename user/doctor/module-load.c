// SPDX-License-Identifier: GPL-2.0-only
/* Why the module is not loaded, as far as its file and the kernel's settings show. */
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"
#include "util/util.h"

#define LOCAL_FILE "pmcmod.ko"
#define NOT_LOADED "the module is not loaded"

char *read_setting(const char *path)
{
	char *text = read_text_file(path, NULL);

	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text;
}

/* "none [integrity] confidentiality" */
char *read_lockdown(void)
{
	char *all autofree = read_setting("/sys/kernel/security/lockdown");
	const char *chosen = all ? strchr(all, '[') : NULL;

	return chosen ? trimmed(chosen + 1, strcspn(chosen + 1, "]")) : xstrdup("none");
}

static bool needs_signatures(void)
{
	char *enforce autofree = read_setting("/sys/module/module/parameters/sig_enforce");
	char *lockdown autofree = read_lockdown();

	return (enforce && *enforce == 'Y') || strcmp(lockdown, "none") != 0;
}

static bool is_installed(const char *release)
{
	char *path autofree = xasprintf("/lib/modules/%s/modules.dep", release);
	char *list autofree = read_text_file(path, NULL);

	return list && strstr(list, "/pmcmod.ko");
}

/* The release that the file was built for, to be freed; NULL without such a file. */
static char *built_for(const char *path)
{
	static const char key[] = "vermagic=";
	size_t len = 0;
	char *bytes autofree = read_file(AT_FDCWD, path, &len);
	const char *at = bytes ? memmem(bytes, len, key, strlen(key)) : NULL;

	return at ? trimmed(at + strlen(key), strcspn(at + strlen(key), " ")) : NULL;
}

static char *explain(const char *running, const char *local)
{
	bool installed = is_installed(running);
	const char *load = installed ? "modprobe pmcmod" : "insmod " LOCAL_FILE;

	if (!installed && local && strcmp(local, running) != 0)
		return xasprintf(NOT_LOADED
				 ", and ./" LOCAL_FILE
				 " was built for Linux %s, not %s; run: make module && sudo %s",
				 local, running, load);
	if (!installed && !access("/var/lib/dkms/pmcmod", F_OK))
		return xasprintf(
			NOT_LOADED
			", and DKMS has not built it for Linux %s; install that kernel's headers, and run: sudo dkms autoinstall && sudo modprobe pmcmod",
			running);
	if (needs_signatures())
		return xasprintf(
			NOT_LOADED
			", and this kernel takes only signed ones, as under Secure Boot; if 'sudo %s' is rejected, sign it with DKMS's key, run 'sudo mokutil --import /var/lib/dkms/mok.pub', and reboot",
			load);
	return xasprintf(NOT_LOADED "; run: sudo %s", load);
}

char *why_not_loaded(void)
{
	struct utsname host = { 0 };
	char *local autofree = NULL;

	if (!access("/sys/module/pmcmod", F_OK))
		return NULL;
	uname(&host);
	local = built_for(LOCAL_FILE);
	return explain(host.release, local);
}
