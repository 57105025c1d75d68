// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts a command's nanoseconds and page faults, with nothing but the module's headers.
 *
 *   cc -I/usr/include/pmcmod no-library.c && sudo ./a.out COMMAND...
 */
#include <err.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <uapi/pmcmod.h>
#include <uapi/pmcmod_stream.h>
#include <unistd.h>

#define RING_SIZE 65536

static struct {
	struct nlmsghdr header;
	struct genlmsghdr command;
	char attributes[8192];
} message;

static void begin(int family, int command)
{
	message.header = (struct nlmsghdr){ NLMSG_LENGTH(GENL_HDRLEN), family, NLM_F_REQUEST, 0, 0 };
	message.command = (struct genlmsghdr){ .cmd = command, .version = 1 };
}

static struct nlattr *put(int type, const void *value, size_t size)
{
	struct nlattr *attr = (void *)((char *)&message + message.header.nlmsg_len);

	*attr = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(attr + 1, value, size);
	message.header.nlmsg_len += NLA_ALIGN(attr->nla_len);
	return attr;
}

static void put_u32(int type, __u32 value)
{
	put(type, &value, sizeof(value));
}

static void end_nest(struct nlattr *nest)
{
	nest->nla_len = (char *)&message + message.header.nlmsg_len - (char *)nest;
}

static void put_event(int number, __u64 config)
{
	struct nlattr *nest = put(number | NLA_F_NESTED, "", 0);

	put_u32(PMC_EVENT_ATTR_TYPE, PMC_EVENT_SOFTWARE);
	put(PMC_EVENT_ATTR_CONFIG, &config, sizeof(config));
	end_nest(nest);
}

/* For a command that has a reply, which takes the request's place. */
static void call(int netlink)
{
	if (send(netlink, &message, message.header.nlmsg_len, 0) < 0 ||
	    recv(netlink, &message, sizeof(message), 0) < 0)
		err(1, "netlink");
	if (message.header.nlmsg_type == NLMSG_ERROR)
		errx(1, "%s", strerror(-((struct nlmsgerr *)NLMSG_DATA(&message.header))->error));
}

static int family_of(int netlink)
{
	const struct nlattr *attr = (void *)message.attributes;

	begin(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	put(CTRL_ATTR_FAMILY_NAME, PMC_GENL_NAME, sizeof(PMC_GENL_NAME));
	call(netlink);
	while (attr->nla_type != CTRL_ATTR_FAMILY_ID)
		attr = (void *)((char *)attr + NLA_ALIGN(attr->nla_len));
	return *(const __u16 *)(attr + 1);
}

/* One flush fits, so this never has to store a tail. */
static void add_counts(int device, int cpu, __u64 sums[2])
{
	const char *ring = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ, MAP_SHARED, device,
				(off_t)PMC_MMAP_RING(PMC_CPU_RING(cpu)));
	const struct pmc_record_counts *record;
	__u64 head;

	if (ring == MAP_FAILED)
		err(1, "the ring of CPU %d", cpu);
	head = __atomic_load_n(&((const struct pmc_ring_page *)ring)->head, __ATOMIC_ACQUIRE);
	for (__u64 tail = 0; tail < head; tail += record->header.size) {
		const __u64 *values;

		record = (const void *)(ring + getpagesize() + tail % RING_SIZE);
		if (record->header.type != PMC_RECORD_COUNTS || record->owner.kind != PMC_OWNER_TASK)
			continue;
		values = (const __u64 *)((const char *)record + record->header.size) - record->header.nr_values;
		sums[0] += values[0];
		sums[1] += values[1];
	}
}

int main(int argc, char **argv)
{
	int netlink, device, family, gate[2];
	__u64 sums[2] = { 0 };
	struct nlattr *events;
	pid_t child;
	char go;

	/* The child waits, and never has the session's descriptor. */
	if (argc < 2 || pipe(gate) || (child = fork()) < 0)
		errx(2, "usage: %s COMMAND...", *argv);
	close(gate[!child]);
	if (!child && read(gate[0], &go, 1) == 1)
		execvp(argv[1], argv + 1);
	if (!child)
		errx(127, "%s has not been run", argv[1]);

	netlink = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	device = open("/dev/" PMC_DEVICE_NAME, O_RDWR);
	if (device < 0)
		err(1, "/dev/" PMC_DEVICE_NAME);
	family = family_of(netlink);
	begin(family, PMC_CMD_START);
	put_u32(PMC_ATTR_FD, device);
	put_u32(PMC_ATTR_KEY, PMC_KEY_NONE);
	put_u32(PMC_ATTR_PMU_MODE, PMC_PMU_AUTO);
	put_u32(PMC_ATTR_RING_SIZE, RING_SIZE);
	put_u32(PMC_ATTR_EXEC_PID, child);
	events = put(PMC_ATTR_EVENTS | NLA_F_NESTED, "", 0);
	put_event(1, PMC_SW_TIME);
	put_event(2, PMC_SW_FAULTS);
	end_nest(events);
	call(netlink);

	if (write(gate[1], "", 1) != 1 || waitpid(child, NULL, 0) < 0)
		err(1, "%s", argv[1]);
	begin(family, PMC_CMD_FLUSH);
	put_u32(PMC_ATTR_FD, device);
	call(netlink);
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
		add_counts(device, cpu, sums);
	printf("%llu ns, %llu faults\n", (unsigned long long)sums[0], (unsigned long long)sums[1]);
	return 0;
}
