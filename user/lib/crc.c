// SPDX-License-Identifier: GPL-2.0-only
/* CRC-32C, here because recording must need no library but libc and libnl. */
#include <endian.h>
#include <string.h>

#include "format.h"

#define POLYNOMIAL 0x82f63b78

/* Row n has the effect of a byte that n zeros follow. */
static uint32_t table[8][256];

static uint32_t next_bit(uint32_t crc)
{
	return crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
}

__attribute__((constructor)) static void fill_table(void)
{
	for (int byte = 0; byte < 256; byte++) {
		uint32_t crc = byte;

		for (int bit = 0; bit < 64; bit++) {
			crc = next_bit(crc);
			table[bit / 8][byte] = crc;
		}
	}
}

static uint64_t word_at(const unsigned char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}

uint32_t pmc_crc_by_table(uint32_t crc, const void *data, size_t size)
{
	const unsigned char *bytes = data;

	for (crc = ~crc; size >= 8; size -= 8, bytes += 8) {
		uint64_t word = word_at(bytes) ^ crc;

		crc = 0;
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			crc ^= table[7 - i][word >> 8 * i & 0xff];
	}
	while (size--)
		crc = crc >> 8 ^ table[0][(crc ^ *bytes++) & 0xff];
	return ~crc;
}

#ifdef __x86_64__
/* The instruction takes three cycles, but one can start in each. A block has three lanes. */
#define LANE ((size_t)680)

/* What becomes of each bit of the register as a lane of zeros goes by. */
static uint32_t past_a_lane[32];

__attribute__((constructor)) static void fill_past_a_lane(void)
{
	uint32_t crc = 1U << 31;

	for (size_t bit = 0; bit < 8 * LANE; bit++)
		crc = next_bit(crc);
	for (int bit = 32; bit--; crc = next_bit(crc))
		past_a_lane[bit] = crc;
}

static uint64_t skip_lane(uint64_t crc)
{
	uint32_t sum = 0;

#pragma GCC unroll 32
	for (int bit = 0; bit < 32; bit++)
		sum ^= past_a_lane[bit] & -(uint32_t)(crc >> bit & 1);
	return sum;
}

__attribute__((target("sse4.2"))) static uint32_t
crc_of_words(uint32_t crc, const unsigned char *bytes, size_t size)
{
	uint64_t wide = ~crc;

	for (; size >= 3 * LANE; size -= 3 * LANE, bytes += 3 * LANE) {
		uint64_t second = 0, third = 0;

		for (const unsigned char *at = bytes; at < bytes + LANE; at += 8) {
			wide = __builtin_ia32_crc32di(wide, word_at(at));
			second = __builtin_ia32_crc32di(second, word_at(at + LANE));
			third = __builtin_ia32_crc32di(third, word_at(at + 2 * LANE));
		}
		wide = skip_lane(skip_lane(wide) ^ second) ^ third;
	}
	for (; size; size -= 8, bytes += 8)
		wide = __builtin_ia32_crc32di(wide, word_at(bytes));
	return ~(uint32_t)wide;
}
#endif

uint32_t pmc_crc(uint32_t crc, const void *data, size_t size)
{
	size_t done = 0;

#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2")) {
		done = size - size % 8;
		crc = crc_of_words(crc, data, done);
	}
#endif
	return pmc_crc_by_table(crc, (const char *)data + done, size - done);
}
