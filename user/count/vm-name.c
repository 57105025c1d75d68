// SPDX-License-Identifier: GPL-2.0-only
/* Finds a VM's name, UUID and id on its VMM's command line. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-name.h"

bool uuid_parse(char uuid[UUID_LENGTH + 1], const char *text)
{
	static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

	if (strlen(text) != UUID_LENGTH)
		return false;
	for (size_t i = 0; i < UUID_LENGTH; i++)
		if (shape[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char)text[i]))
			return false;
	for (size_t i = 0; i <= UUID_LENGTH; i++)
		uuid[i] = (char)tolower((unsigned char)text[i]);
	return true;
}

char *name_cut(char *name, size_t limit)
{
	size_t len = limit - strlen(CUT_MARK);

	if (strnlen(name, limit + 1) <= limit)
		return name;
	/* Not within a character of UTF-8, which has up to three further bytes. */
	for (int i = 0; i < 3 && (name[len] & 0xc0) == 0x80; i++)
		len--;
	memcpy(name + len, CUT_MARK, sizeof(CUT_MARK));
	return xreallocarray(name, len + sizeof(CUT_MARK), 1);
}

/* Takes one @item off a list in QEMU's syntax, where ",," is a comma. */
static void next_item(const char **list, char *item)
{
	const char *in = *list;

	for (; *in && (*in != ',' || *++in == ','); in++)
		*item++ = *in;
	*item = '\0';
	*list = in;
}

/* The last value of @key, which a first item with no "=" has if @implied. */
static char *list_value(const char *list, const char *key, bool implied)
{
	size_t len = strlen(key);
	char *item autofree = xstrdup(list), *value = NULL;

	for (implied &= list[strcspn(list, "=,")] != '='; *list; implied = false) {
		next_item(&list, item);
		if (implied || (!strncmp(item, key, len) && item[len] == '=')) {
			free(value);
			value = xstrdup(implied ? item : item + len + 1);
		}
	}
	return value;
}

/* The value of "-OPTION VALUE", "--OPTION VALUE" or "--OPTION=VALUE" at @arg. */
static const char *option_value(const char *arg, const char *end, const char *option)
{
	size_t len = strlen(option);

	if (*arg++ != '-')
		return NULL;
	arg += *arg == '-';
	if (strncmp(arg, option, len) != 0 || (arg[len] && arg[len] != '='))
		return NULL;
	return arg + len + 1 < end ? arg + len + 1 : NULL;
}

static void replace(char **name, char *value)
{
	if (value && *value) {
		free(*name);
		*name = value;
	} else {
		free(value);
	}
}

static void find_uuid(struct vm_name *label, const char *arg, const char *end)
{
	static const struct {
		const char *option;
		const char *key;
	} places[] = {
		{ "uuid", "uuid" },
		{ "smbios", "uuid" }, /* Proxmox */
		{ "platform", "uuid" }, /* Cloud Hypervisor, older and newer */
		{ "platform", "system_uuid" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *list = option_value(arg, end, places[i].option);
		char *text autofree = list ? list_value(list, places[i].key, !i) : NULL;

		if (text)
			uuid_parse(label->uuid, text);
	}
}

/* libvirt tells QEMU no id, but keeps its files in DIR/domain-ID-NAME/. */
static void find_id(struct vm_name *label, const char *arg, const char *end)
{
	static const char domain[] = "/domain-";
	const char *id = option_value(arg, end, "id"), *list = option_value(arg, end, "object");
	size_t len = id ? strlen(id) : 0;

	if (list && strstr(list, "masterKey0")) {
		id = strstr(list, domain);
		id = id ? id + strlen(domain) : NULL;
		len = id ? strspn(id, "0123456789") : 0;
	}
	if (len && len <= LONGEST_VM_ID)
		*(char *)mempcpy(label->id, id, len) = '\0';
}

static bool cut_suffix(char *text, const char *suffix)
{
	size_t len = strlen(text), cut = strlen(suffix);

	if (len <= cut || strcmp(text + len - cut, suffix) != 0)
		return false;
	text[len - cut] = '\0';
	return true;
}

/* That of v2, or else of v1's cpu controller. libvirt keeps the main thread in one below the VM's. */
char *vm_cgroup_from(const char *memberships)
{
	char *copy autofree = xstrdup(memberships), *rest = copy, *found = NULL, *line;

	while ((line = strsep(&rest, "\n"))) {
		const char *hierarchy = strsep(&line, ":"), *controllers = strsep(&line, ":");

		if (!line || (found && !strcmp(line, "/")))
			continue;
		if (!strcmp(hierarchy, "0") || !strcmp(controllers, "cpu") ||
		    strstr(controllers, "cpuacct"))
			found = line;
	}
	if (found && cut_suffix(found, "/emulator"))
		cut_suffix(found, "/libvirt");
	return found ? name_cut(xstrdup(found), LONGEST_VM_NAME) : NULL;
}

void vm_name_from_cmdline(struct vm_name *label, const char *cmdline, size_t len, const char *comm,
			  uint32_t pid)
{
	const char *program = len && *cmdline ? basename(cmdline) : comm;
	const char *first = len ? cmdline + strlen(cmdline) + 1 : cmdline;
	const char *end = cmdline + len, *value;
	/* kvmtool and crosvm have a subcommand, and take the name as it stands. */
	bool verbatim = first < end && !strcmp(first, "run");
	bool id_is_name = false;
	char *socket = NULL;

	*label = (struct vm_name){ 0 };
	for (const char *arg = first; arg < end; arg += strlen(arg) + 1) {
		value = option_value(arg, end, "name");
		if (value)
			replace(&label->name,
				verbatim ? xstrdup(value) : list_value(value, "guest", true));

		/* Cloud Hypervisor has nothing better. */
		value = option_value(arg, end, "api-socket");
		if (value)
			replace(&socket, list_value(value, "path", true));
		find_uuid(label, arg, end);
		find_id(label, arg, end);
		id_is_name |= option_value(arg, end, "id") && arg[1] == '-';
	}
	/* Firecracker has only that. */
	if (!label->name && id_is_name && *label->id)
		label->name = xstrdup(label->id);

	if (label->name)
		free(socket);
	else
		label->name = socket ?: xasprintf("%s-%u", program, pid);
	label->name = name_cut(label->name, LONGEST_VM_NAME);
}
