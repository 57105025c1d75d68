/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An option ROM that enters a kernel which is already in memory, through its
 * PVH entry point. The BIOS calls it once the ACPI tables are made. bochs.sh
 * defines the symbols in capitals, writes "cmdline", and adds the checksum.
 */
	.code16
rom:
	.byte	0x55, 0xaa, (end + 1 - rom) / 512
	cli
	in	$0x92, %al
	or	$2, %al				/* address line 20 */
	out	%al, $0x92
	lgdtl	%cs:gdt - rom
	mov	$1, %eax			/* protected mode, caches on */
	mov	%eax, %cr0
	ljmpl	$8, $ROM + flat - rom

	.code32
flat:
	mov	$16, %eax
	mov	%eax, %ds
	mov	%eax, %es
	mov	%eax, %ss
	/* Linux 6.12 borrows start_info for a stack, so it gets a copy in RAM. */
	mov	$ROM + start_info - rom, %esi
	mov	$0x7000, %edi
	mov	%edi, %ebx
	mov	$initramfs - start_info, %ecx
	cld
	rep movsb
	mov	$ENTRY, %eax
	jmp	*%eax

	.balign	8
gdt:	/* The null descriptor's room holds the table's limit and address. */
	.word	23
	.long	ROM + gdt - rom
	.word	0
	.quad	0x00cf9b000000ffff, 0x00cf93000000ffff

start_info:
	.long	0x336ec578, 1, 0, 1		/* magic, version, flags, modules */
	.quad	ROM + initramfs - rom
	.quad	ROM + cmdline - rom
	.quad	0				/* Linux finds ACPI's root itself */
	.quad	ROM + memory_map - rom, 3

initramfs:
	.quad	INITRAMFS, INITRAMFS_SIZE, 0, 0

memory_map:	/* Start, size and type. The BIOS has its tables at the top. */
	.quad	0, 0x9f000, 1
	.quad	0x100000, MEMORY - 0x200000, 1
	.quad	MEMORY - 0x100000, 0x100000, 3

cmdline:
	.incbin	"cmdline"
	.org	4095
end:
