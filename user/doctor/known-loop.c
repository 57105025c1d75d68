// SPDX-License-Identifier: GPL-2.0-only
/* A loop of a known length, in this process and in the smallest of guests. */
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "doctor.h"

#define GUEST_MEMORY (16 << 20) /* the least that POWER takes */
#define GUEST_CODE 0x1000

#if defined(__x86_64__)

#define ROUNDS (LOOP_INSTRUCTIONS / 2)
#define GUEST_END KVM_EXIT_HLT
#define TSS_ADDRESS 0xfffbd000

__attribute__((noinline)) void run_loop(void)
{
	unsigned int rounds = ROUNDS;

	asm volatile("1: sub $1, %0; jnz 1b" : "+r"(rounds) : : "cc");
}

/* The same in real mode, and then hlt. */
static const uint8_t guest_code[] = { 0x66, 0x83, 0xe9, 0x01, 0x75, 0xfa, 0xf4 };

static int set_up_vcpu(int vm, int vcpu)
{
	struct kvm_regs regs = { .rip = GUEST_CODE, .rcx = ROUNDS, .rflags = 2 };
	struct kvm_sregs sregs;

	if (ioctl(vm, KVM_SET_TSS_ADDR, TSS_ADDRESS) || ioctl(vcpu, KVM_GET_SREGS, &sregs))
		return -1;
	sregs.cs.base = 0;
	sregs.cs.selector = 0;
	return ioctl(vcpu, KVM_SET_SREGS, &sregs) || ioctl(vcpu, KVM_SET_REGS, &regs);
}

#elif defined(__powerpc64__)

#define GUEST_END KVM_EXIT_PAPR_HCALL
#define MSR_64_BIT (1ULL << 63 | 0x1000)

__attribute__((noinline)) void run_loop(void)
{
	asm volatile("mtctr %0; 1: bdnz 1b" : : "r"(LOOP_INSTRUCTIONS) : "ctr");
}

/* The same, and then a hypercall that KVM does not know. */
static const uint32_t guest_code[] = { 0x42000000, 0x38607ee1, 0x44000022 };

static int set_up_vcpu(int vm, int vcpu)
{
	struct kvm_enable_cap papr = { .cap = KVM_CAP_PPC_PAPR };
	struct kvm_regs regs = {
		.pc = GUEST_CODE,
		.ctr = LOOP_INSTRUCTIONS,
		.msr = MSR_64_BIT | (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__),
	};

	return ioctl(vcpu, KVM_ENABLE_CAP, &papr) || ioctl(vcpu, KVM_SET_REGS, &regs);
}

#endif

#ifdef GUEST_END

static int run_vcpu(int kvm, int vcpu)
{
	size_t size = (size_t)ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
	struct kvm_run *run = mmap(NULL, size, PROT_READ, MAP_SHARED, vcpu, 0);
	int ret;

	if (run == MAP_FAILED)
		return -errno;
	do
		ret = ioctl(vcpu, KVM_RUN, 0) ? -errno : 0;
	while (ret == -EINTR);
	if (!ret && run->exit_reason != GUEST_END)
		ret = -EIO;
	munmap(run, size);
	return ret;
}

static int run_vm(int kvm, char *memory)
{
	struct kvm_userspace_memory_region slot = {
		.memory_size = GUEST_MEMORY,
		.userspace_addr = (uintptr_t)memory,
	};
	int vm = ioctl(kvm, KVM_CREATE_VM, 0), vcpu = -1, ret;

	if (vm < 0)
		return -errno;
	memcpy(memory + GUEST_CODE, guest_code, sizeof(guest_code));
	if (!ioctl(vm, KVM_SET_USER_MEMORY_REGION, &slot))
		vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	ret = vcpu < 0 || set_up_vcpu(vm, vcpu) ? -errno : run_vcpu(kvm, vcpu);
	if (vcpu >= 0)
		close(vcpu);
	close(vm);
	return ret;
}

int run_guest_loop(void)
{
	int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC), ret;
	char *memory;

	if (kvm < 0)
		return -errno;
	memory =
		mmap(NULL, GUEST_MEMORY, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ret = memory == MAP_FAILED ? -errno : run_vm(kvm, memory);
	if (memory != MAP_FAILED)
		munmap(memory, GUEST_MEMORY);
	close(kvm);
	return ret;
}

#else /* The module runs on no other, so nothing calls these. */

void run_loop(void)
{
}

int run_guest_loop(void)
{
	return -ENOSYS;
}

#endif
