// SPDX-License-Identifier: GPL-2.0-only
/*
 * uart PORT: copy standard input to the serial port at that I/O address, or from POWER9
 * on at that physical one. For QEMU's powernv, where Linux's own driver cannot get the
 * ports' interrupts.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LINE_STATUS 5
#define READY_TO_SEND 0x20
#define NR_PORTS 0x10000

static void send_to_port(off_t port)
{
	int fd = open("/dev/port", O_RDWR), c;

	while ((c = getchar()) != EOF) {
		unsigned char byte = (unsigned char)c, status = 0;

		while (!(status & READY_TO_SEND))
			if (pread(fd, &status, 1, port + LINE_STATUS) != 1)
				err(1, "/dev/port");
		if (pwrite(fd, &byte, 1, port) != 1)
			err(1, "/dev/port");
	}
}

static void send_to_memory(off_t address)
{
	int fd = open("/dev/mem", O_RDWR | O_SYNC), c;
	off_t port = address % NR_PORTS;
	volatile unsigned char *ports =
		mmap(NULL, NR_PORTS, PROT_READ | PROT_WRITE, MAP_SHARED, fd, address - port);

	if (ports == MAP_FAILED)
		err(1, "/dev/mem");
	while ((c = getchar()) != EOF) {
		while (!(ports[port + LINE_STATUS] & READY_TO_SEND))
			;
		ports[port] = (unsigned char)c;
	}
}

int main(int argc, char **argv)
{
	off_t address;

	if (argc != 2)
		errx(2, "usage: uart PORT");
	address = strtol(argv[1], NULL, 0);
	if (address < NR_PORTS)
		send_to_port(address);
	else
		send_to_memory(address);
	return 0;
}
