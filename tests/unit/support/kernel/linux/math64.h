/* SPDX-License-Identifier: GPL-2.0-only */
#define div64_u64(a, b) ((u64)(a) / (u64)(b))
#define DIV64_U64_ROUND_CLOSEST(a, b) div64_u64((a) + (b) / 2, b)
#define mul_u64_u32_shr(a, b, shift) ((u64)((__uint128_t)(a) * (b) >> (shift)))
