/* SPDX-License-Identifier: GPL-2.0-only */
/* A KVM guest in long mode, with no devices. Any failure ends the program. */
#ifndef LAB_VM_H
#define LAB_VM_H

#include <linux/kvm.h>
#include <stddef.h>

#include "work.h"

#define VM_MAX_VCPUS 128

struct vcpu {
	struct vm *vm;
	unsigned int index;
	int fd;
	struct kvm_run *run;
};

struct vm {
	int fd;
	char *memory;
	size_t run_size;
	bool irqchip;
	unsigned int nr_vcpus;
	struct vcpu vcpus[VM_MAX_VCPUS];
};

void vm_create(struct vm *vm);
void vm_destroy(struct vm *vm);
void vm_add_vcpu(struct vm *vm, unsigned long id);
void vm_add_irqchip(struct vm *vm);
void vm_start_pit(struct vm *vm);
void vm_set_halt_polling(struct vm *vm, uint64_t ns);
void vhost_kick(uint64_t times);

void vcpu_load(struct vcpu *vcpu, const char *entry,
	       const struct guest_work *work);
int vcpu_run(struct vcpu *vcpu);

#endif /* LAB_VM_H */
