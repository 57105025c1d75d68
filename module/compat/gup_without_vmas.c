// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

const size_t probe = sizeof(get_user_pages_remote(NULL, 0, 0, 0, NULL, NULL));
