// SPDX-License-Identifier: GPL-2.0-only
/*
 * uart PORT: copy standard input to the serial port at that I/O address. For
 * QEMU's powernv, where Linux's own driver cannot get the ports' interrupts.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LINE_STATUS 5
#define READY_TO_SEND 0x20

int main(int argc, char **argv)
{
	int fd = open("/dev/port", O_RDWR), c;
	off_t port;

	if (argc != 2)
		errx(2, "usage: uart PORT");
	port = strtol(argv[1], NULL, 0);

	while ((c = getchar()) != EOF) {
		unsigned char byte = (unsigned char)c, status = 0;

		while (!(status & READY_TO_SEND))
			if (pread(fd, &status, 1, port + LINE_STATUS) != 1)
				err(1, "/dev/port");
		if (pwrite(fd, &byte, 1, port) != 1)
			err(1, "/dev/port");
	}
	return 0;
}
