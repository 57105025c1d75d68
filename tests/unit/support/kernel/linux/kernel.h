/* SPDX-License-Identifier: GPL-2.0-only */
#include <stdio.h>

#include "util/util.h"

#define scnprintf snprintf
