// SPDX-License-Identifier: GPL-2.0-only
/* Names and UUIDs from the managers' command lines. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "count/vm-name.h"
#include "count/vmm-cmdline.h"
#include "tests/unit/support/unit.h"

#define U "1b4e28ba-2fa1-11d2-883f-0016d3cca427"

/* A space separates arguments. */
static const struct {
	const char *cmdline, *name, *uuid;
} cases[] = {
	{ "qemu-system-x86_64 -name web", "web", "" },
	{ "wrapper --name web -uuid " U, "web", U },
	{ "qemu -name guest=web,process=p,debug-threads=on", "web", "" },
	{ "qemu -name debug-threads=on,process=p,guest=web", "web", "" },
	{ "qemu -name guest=a,,b,,,debug-threads=on", "a,b,", "" },
	{ "qemu -name a,,b,process=p", "a,b", "" },
	{ "qemu -name guest=a=b", "a=b", "" },
	{ "qemu -name first -name debug-threads=on", "first", "" },
	{ "qemu -name first -name guest=second", "second", "" },
	{ "qemu -name process=p", "qemu-42", "" },
	{ "qemu -name guest=", "qemu-42", "" },
	{ "qemu -m 1G -name", "qemu-42", "" },
	{ "qemu -names x -uuid nonsense", "qemu-42", "" },
	{ "/usr/libexec/qemu-kvm -name guest=instance-0000002a,debug-threads=on -S -uuid 1B4E28BA-2FA1-11D2-883F-0016D3CCA427",
	  "instance-0000002a", U },
	{ "/usr/bin/kvm -id 109 -name db,debug-threads=on -smbios type=1,uuid=" U, "db", U },
	{ "/usr/bin/kvm -id 109", "kvm-42", "" },
	{ "firecracker --api-sock /run/f.sock --id fn-7", "fn-7", "" },
	{ "/firecracker-v1.7.0-x86_64 --id=fn,8", "fn,8", "" },
	{ "cloud-hypervisor --api-socket /run/a.sock --platform system_uuid=" U, "/run/a.sock", U },
	{ "cloud-hypervisor --api-socket path=/run/b.sock --platform num_pci_segments=2,uuid=" U,
	  "/run/b.sock", U },
	{ "lkvm run --name a,b=c", "a,b=c", "" },
	{ "crosvm run --name=chrome", "chrome", "" },
	{ "/opt/bin/monitor", "monitor-42", "" },
	{ "", "comm-42", "" },
};

LOOP_TEST(command_lines, ARRAY_SIZE(cases))
{
	char *cmdline = xasprintf("%s ", cases[_i].cmdline);
	size_t len = *cases[_i].cmdline ? strlen(cmdline) : 0;
	struct vm_name label;

	for (char *space = cmdline; *space; space++)
		if (*space == ' ')
			*space = '\0';
	vm_name_from_cmdline(&label, cmdline, len, "comm", 42);
	ck_assert_str_eq(label.name, cases[_i].name);
	ck_assert_str_eq(label.uuid, cases[_i].uuid);
	free(label.name);
	free(cmdline);
}

TEST(a_reused_pid_gives_no_command_line)
{
	ck_assert_ptr_null(cmdline_read((uint32_t)getpid(), 1).args);
}

static void interrupt(int signal)
{
}

/* As a file in /proc does when its process ends between two reads. */
TEST(a_file_that_fails_midway_has_no_length)
{
	const struct itimerval often = { { 0, 10000 }, { 0, 10000 } };
	size_t len;
	int ends[2];
	char *path;

	ck_assert_int_eq(pipe(ends), 0);
	ck_assert_int_eq(write(ends[1], "qemu", 4), 4);
	path = xasprintf("/proc/self/fd/%d", ends[0]);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	ck_assert_ptr_null(read_file(AT_FDCWD, path, &len));
	ck_assert_int_eq(errno, EINTR);
	ck_assert_uint_eq(len, 0);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	free(path);
}
