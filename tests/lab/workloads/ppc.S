/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The counted loops for POWER. The comments give the instructions completed,
 * which work.h adds up. The model has no branch misses here.
 */

#define H_CEDE		0xe0
#define H_EXIT		0x7ee0	/* unknown to KVM, so they go to the VMM */
#define H_DONE		0x7ee1

/* With n at \at(\base): 4 + 2 * n, and n times the body. */
.macro	repeat counter, at, base, body:vararg
	ld	\counter, \at(\base)
	b	2f
1:	\body
2:	addic.	\counter, \counter, -1
	bge	1b
.endm

.macro	hypercall number
	li	3, \number
	sc	1
.endm

/* 10 instructions. */
.macro	mix base
	dcbf	0, \base
	dcbst	0, \base
	dcbst	0, \base
	fadd	1, 0, 0
	fmadd	1, 0, 0, 0
	xvmaddadp 1, 0, 0
	fadds	2, 0, 0
	fmadds	2, 0, 0, 0
	xvaddsp	3, 0, 0
	xvmaddasp 3, 0, 0
.endm

/* The struct work that \base points to. */
.macro	work base
	repeat	4, 8, \base, dcbf 0, \base	/* 4 + 3 * misses */
	repeat	4, 16, \base, dcbst 0, \base	/* 4 + 3 * hits */
	repeat	4, 32, \base, xvmaddadp 1, 0, 0	/* 4 + 3 * fmas */
	repeat	4, 40, \base, mix \base		/* 4 + 12 * rounds */
	nop					/* 1 */
	ld	4, 0(\base)
	andi.	5, 4, 1
	beq	1f
	nop
1:	srdi	4, 4, 1
2:	addic.	4, 4, -1
	bge	2b				/* 6 + spins */
.endm

	.abiversion 2
	.text
	.globl	do_work
	.type	do_work, @function
do_work:
	work	3
	blr
	.size	do_work, . - do_work

	.section .rodata
	.balign	4
	.globl	guest_start, guest_halt, guest_counter, guest_decrementer
	.globl	guest_exiting, guest_end
guest_exiting:					/* vm-ppc.c refuses kernel_exits */
guest_start:
	work	14
	repeat	15, 96, 14, hypercall H_EXIT	/* 4 + 4 * exits */
	hypercall H_DONE			/* 2 */

guest_halt:
	hypercall H_CEDE
	b	guest_halt

/* Count instructions on PMC1, as a guest with no VPA may. */
guest_counter:
	lis	4, 0x0200
	mtspr	798, 4				/* MMCR1 */
	li	4, 0
	mtspr	785, 4				/* MMCR2 */
	mtspr	787, 4				/* PMC1 */
	mtspr	795, 4				/* MMCR0 */
	b	guest_start

guest_decrementer:
	lis	16, 0x7fff
	mtdec	16
	rfid
guest_end:

	.section .note.GNU-stack, "", @progbits
