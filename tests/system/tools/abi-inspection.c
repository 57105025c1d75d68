// SPDX-License-Identifier: GPL-2.0-only
/* INSPECT, and the file of a guest's memory, on a VM of our own. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi.h"

#define SLOT_SIZE (1 << 20)
#define HIGH (5ULL << 30)
#define ROM (1ULL << 30)
#define DEVICE (2ULL << 30)

static void note_vm(const struct pmc_record *record, int cpu, void *id)
{
	const struct pmc_record_vm *vm = (const void *)record;

	if (record->type == PMC_RECORD_VM && vm->pid == (uint32_t)getpid())
		*(uint64_t *)id = vm->vm_id;
}

static void add_slot(int vm, uint64_t start, void *memory, size_t size, uint32_t flags)
{
	static uint32_t slots;
	struct kvm_userspace_memory_region slot = { slots++, flags, start, size,
						    (uintptr_t)memory };

	if (ioctl(vm, KVM_SET_USER_MEMORY_REGION, &slot))
		err(1, "cannot add memory");
}

/* The byte there, or a negative errno. */
static int byte_at(int fd, uint64_t address)
{
	unsigned char byte;

	return pread(fd, &byte, 1, (off_t)address) == 1 ? byte : -errno;
}

static int inspect_by(struct pmc_session *session, uint64_t id, const char *path, int flags)
{
	struct pmc_inspection inspection = { .vm_id = id, .vmm_memory = open(path, flags) };
	int ret = pmc_inspect(session, &inspection);

	close(inspection.vmm_memory);
	return ret ?: inspection.guest_memory;
}

static void try_refusals(struct pmc_session *session, uint64_t id)
{
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)pmc_fd(session) };
	int next = dup(0);

	close(next);
	is("INSPECT needs a VM", send_raw(PMC_CMD_INSPECT, ATTRS(fd), NULL), EINVAL);
	is("and an open file",
	   send_raw(PMC_CMD_INSPECT,
		    ATTRS(fd, { PMC_ATTR_VM_ID, 8, id }, { PMC_ATTR_VMM_MEMORY, 4, 999 }), NULL),
	   EBADF);
	is("one that takes less than ptrace is no proof",
	   inspect_by(session, id, "/proc/self/environ", O_RDONLY), -EBADF);
	is("nor is a mere path", inspect_by(session, id, "/proc/self/mem", O_PATH), -EBADF);
	close(creat("mem", 0600));
	is("nor another file of that name", inspect_by(session, id, "mem", O_RDONLY), -EBADF);
	is("nor another process's memory", inspect_by(session, id, "/proc/1/mem", O_RDONLY),
	   -ESRCH);
	is("nor ours, for another's VM", inspect_by(session, id - 1, "/proc/self/mem", O_RDONLY),
	   -ESRCH);
	is("page tables of any depth",
	   pmc_inspect(session, &(struct pmc_inspection){ .vm_id = id, .layout.levels = 9 }),
	   -ERANGE);
	is("no refusal keeps a descriptor", dup(0), next);
}

void test_inspection(void)
{
	int kvm = open("/dev/kvm", O_RDWR), vm = ioctl(kvm, KVM_CREATE_VM, 0), memory;
	struct pmc_session *session = start_session(0);
	char *low = shared_memory(SLOT_SIZE), *high = shared_memory(SLOT_SIZE), bytes[2];
	void *device = mmap(NULL, 4096, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDONLY), 0xf0000);
	unsigned char present = 1;
	uint64_t id = 0;

	*low = 11;
	low[SLOT_SIZE - 1] = 12;
	high[4096] = 13;
	add_slot(vm, 0, low, SLOT_SIZE, 0);
	add_slot(vm, HIGH, high, SLOT_SIZE, 0);
	add_slot(vm, ROM, low, SLOT_SIZE, KVM_MEM_READONLY);
	if (device != MAP_FAILED)
		add_slot(vm, DEVICE, device, 4096, 0);
	pmc_announce(session);
	pmc_read(session, PMC_READ_ALL, note_vm, &id);
	is("a VM without a vCPU may yet turn out to be encrypted",
	   inspect_by(session, id, "/proc/self/mem", O_RDONLY), -EAGAIN);
	close(ioctl(vm, KVM_CREATE_VCPU, 0));
	try_refusals(session, id);

	memory = inspect_by(session, id, "/proc/self/mem", O_RDONLY);
	is("the file has the guest's memory", byte_at(memory, 0), 11);
	is("also above 4 GiB", byte_at(memory, HIGH + 4096), 13);
	is("a read stops at a slot's end", pread(memory, bytes, 2, SLOT_SIZE - 1), 1);
	is("no ROM", byte_at(memory, ROM), -ENXIO);
	if (device != MAP_FAILED)
		is("no device", byte_at(memory, DEVICE), -ENXIO);
	else
		puts("skip - no device: this kernel has no /dev/mem");
	is("no page that is absent", byte_at(memory, HIGH), -ENXIO);
	mincore(high, 1, &present);
	is("which stays so", present, 0);
	is("it cannot be written", write(memory, bytes, 1) < 0 ? errno : 0, EBADF);
	is("nor mapped", mmap(NULL, 4096, PROT_READ, MAP_SHARED, memory, 0) == MAP_FAILED, 1);
	is("it is closed on exec", fcntl(memory, F_GETFD), FD_CLOEXEC);

	pmc_stop(session);
	is("a session that has stopped inspects nothing",
	   inspect_by(session, id, "/proc/self/mem", O_RDONLY), -ENOTCONN);
	pmc_session_free(session);
	close(vm);
	munmap(low, SLOT_SIZE);
	is("the file outlives both, and keeps no page", byte_at(memory, 0), -ENXIO);
	close(memory);
}
