// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

const unsigned int probe = FOLL_NOFAULT;
