// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/vhost.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vm.h"

/* Guest memory: one large page, mapped one to one, open to user mode. */
#define PML4 0x1000
#define PDPT 0x2000
#define PAGE_DIRECTORY 0x3000
#define GDT 0x4000
#define CODE 0x5000
#define VCPU_AREAS 0x10000
#define MEMORY_SIZE 0x200000

#define MAX_CPUID_LEAVES 256

#define PTE_USER_RW 0x7
#define PTE_LARGE 0x80
#define CR0_PAGED 0x80000033
#define CR4_PAE 0x20
#define EFER_LONG_MODE 0x500
#define RFLAGS_IOPL3 0x3002

enum {
	KERNEL_CS = 0x08,
	KERNEL_SS = 0x10,
	USER_CS = 0x1b,
	USER_SS = 0x23
};

struct vcpu_area {
	struct guest_work work;
	uint64_t iret_frame[5];
};

/* KVM refuses long mode to a vCPU whose CPUID lacks it. */
static union {
	struct kvm_cpuid2 table;
	char room[sizeof(struct kvm_cpuid2) +
		  MAX_CPUID_LEAVES * sizeof(struct kvm_cpuid_entry2)];
} cpuid;

#define xioctl(fd, request, arg) check(ioctl(fd, request, arg), #request)

static int check(int ret, const char *what)
{
	if (ret < 0)
		err(1, "%s", what);
	return ret;
}

static void *map(size_t size, int flags, int fd)
{
	void *mem = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (mem == MAP_FAILED)
		err(1, "mmap");
	return mem;
}

static void fill_memory(char *memory)
{
	static const uint64_t gdt[] = { 0, 0x00af9b000000ffff,
					0x00cf93000000ffff, 0x00affb000000ffff,
					0x00cff3000000ffff };

	*(uint64_t *)(memory + PML4) = PDPT | PTE_USER_RW;
	*(uint64_t *)(memory + PDPT) = PAGE_DIRECTORY | PTE_USER_RW;
	*(uint64_t *)(memory + PAGE_DIRECTORY) = PTE_LARGE | PTE_USER_RW;
	memcpy(memory + GDT, gdt, sizeof(gdt));
	memcpy(memory + CODE, guest_start,
	       (uintptr_t)guest_end - (uintptr_t)guest_start);
}

void vm_create(struct vm *vm)
{
	int kvm = check(open("/dev/kvm", O_RDWR | O_CLOEXEC), "/dev/kvm");
	struct kvm_userspace_memory_region slot = { 0 };

	memset(vm, 0, sizeof(*vm));
	vm->fd = xioctl(kvm, KVM_CREATE_VM, 0);
	vm->run_size = (size_t)xioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
	cpuid.table.nent = MAX_CPUID_LEAVES;
	xioctl(kvm, KVM_GET_SUPPORTED_CPUID, &cpuid.table);
	close(kvm);

	vm->memory = map(MEMORY_SIZE, MAP_SHARED | MAP_ANONYMOUS, -1);
	fill_memory(vm->memory);
	slot.memory_size = MEMORY_SIZE;
	slot.userspace_addr = (uintptr_t)vm->memory;
	xioctl(vm->fd, KVM_SET_USER_MEMORY_REGION, &slot);
}

void vm_destroy(struct vm *vm)
{
	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		munmap(vm->vcpus[i].run, vm->run_size);
		close(vm->vcpus[i].fd);
	}
	close(vm->fd);
	munmap(vm->memory, MEMORY_SIZE);
}

void vm_add_vcpu(struct vm *vm, unsigned long id)
{
	struct vcpu *vcpu = &vm->vcpus[vm->nr_vcpus];

	if (vm->nr_vcpus == VM_MAX_VCPUS)
		errx(2, "at most %d vCPUs", VM_MAX_VCPUS);
	vcpu->vm = vm;
	vcpu->index = vm->nr_vcpus++;
	vcpu->fd = xioctl(vm->fd, KVM_CREATE_VCPU, id);
	vcpu->run = map(vm->run_size, MAP_SHARED, vcpu->fd);
	xioctl(vcpu->fd, KVM_SET_CPUID2, &cpuid.table);
}

void vm_add_irqchip(struct vm *vm)
{
	if (!vm->irqchip)
		xioctl(vm->fd, KVM_CREATE_IRQCHIP, 0);
	vm->irqchip = true;
}

/* Keeps the kernel thread kvm-pit/PID waking up, 200 times a second. */
void vm_start_pit(struct vm *vm)
{
	struct kvm_reinject_control no_reinject = { 0 };
	struct kvm_pit_config config = { 0 };
	struct kvm_pit_state2 state = {
		.channels[0] = { .count = 1193182 / 200, .mode = 2, .gate = 1 },
	};

	vm_add_irqchip(vm);
	xioctl(vm->fd, KVM_CREATE_PIT2, &config);
	xioctl(vm->fd, KVM_REINJECT_CONTROL, &no_reinject);
	xioctl(vm->fd, KVM_SET_PIT2, &state);
}

void vm_set_halt_polling(struct vm *vm, uint64_t ns)
{
	struct kvm_enable_cap cap = { .cap = KVM_CAP_HALT_POLL, .args[0] = ns };

	xioctl(vm->fd, KVM_ENABLE_CAP, &cap);
}

/* Wakes a vhost worker of this process, which then finds nothing to send. */
void vhost_kick(uint64_t times)
{
	int fd = check(open("/dev/vhost-net", O_RDWR), "/dev/vhost-net");
	struct vhost_vring_file kick = { .index = 1, .fd = eventfd(0, 0) };

	xioctl(fd, VHOST_SET_OWNER, 0);
	xioctl(fd, VHOST_SET_VRING_KICK, &kick);
	while (times--) {
		eventfd_write(kick.fd, 1);
		sleep_ms(2);
	}
}

static uint64_t guest_address(const char *code)
{
	return CODE + (uintptr_t)code - (uintptr_t)guest_start;
}

static void enter_long_mode(struct vcpu *vcpu)
{
	struct kvm_segment flat = { .limit = ~0U, .present = 1, .s = 1, .g = 1 };
	struct kvm_sregs sregs;

	xioctl(vcpu->fd, KVM_GET_SREGS, &sregs);
	sregs.cs = sregs.ss = flat;
	sregs.cs.selector = KERNEL_CS;
	sregs.cs.type = 11;
	sregs.cs.l = 1;
	sregs.ss.selector = KERNEL_SS;
	sregs.ss.type = 3;
	sregs.gdt = (struct kvm_dtable){ .base = GDT, .limit = 0x27 };
	sregs.cr0 = CR0_PAGED;
	sregs.cr3 = PML4;
	sregs.cr4 = CR4_PAE;
	sregs.efer = EFER_LONG_MODE;
	xioctl(vcpu->fd, KVM_SET_SREGS, &sregs);
}

void vcpu_load(struct vcpu *vcpu, const char *entry,
	       const struct guest_work *work)
{
	uint64_t at = VCPU_AREAS + vcpu->index * sizeof(struct vcpu_area);
	struct vcpu_area area = {
		.work = *work,
		.iret_frame = { guest_address(guest_user), USER_CS,
				RFLAGS_IOPL3, 0, USER_SS },
	};
	struct kvm_mp_state runnable = { KVM_MP_STATE_RUNNABLE };
	struct kvm_regs regs = {
		.rip = guest_address(entry),
		.rdi = at,
		.rsp = at + offsetof(struct vcpu_area, iret_frame),
		.rflags = RFLAGS_IOPL3,
	};

	/* Let KVM finish the OUT that ended an earlier run. */
	vcpu->run->immediate_exit = 1;
	vcpu_run(vcpu);
	vcpu->run->immediate_exit = 0;

	memcpy(vcpu->vm->memory + at, &area, sizeof(area));
	enter_long_mode(vcpu);
	xioctl(vcpu->fd, KVM_SET_MP_STATE, &runnable);
	xioctl(vcpu->fd, KVM_SET_REGS, &regs);
}

/* Returns the port that the guest wrote to, or -1 after a signal. */
int vcpu_run(struct vcpu *vcpu)
{
	if (ioctl(vcpu->fd, KVM_RUN, 0)) {
		if (errno != EINTR)
			err(1, "KVM_RUN");
		return -1;
	}
	if (vcpu->run->exit_reason != KVM_EXIT_IO)
		errx(1, "unexpected VM exit %u", vcpu->run->exit_reason);
	return vcpu->run->io.port;
}
