# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# An interrupt keeps a real-time task waiting. Needs --add-module tests/system/slow-timer.

pmcread record -o data --latency insmod /usr/local/bin/slow-timer.ko 2>err
pmcread report -i data --latency 2>err | grep -A1 wait-us | tail -1 >first
says "it is the first line, with its culprit" first \
	'^ +(19|20)[0-9]{3}\.[0-9] .* insmod \([0-9]+\) +(19|20)[0-9]{3}\.[0-9]  timer interrupt$'
