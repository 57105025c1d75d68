# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Checks, which report as tests/run reads them.

pass() { echo "ok - $1"; }
fail() { echo "not ok - $1"; }
skip() { echo "skip - $1"; }

# is WHAT ACTUAL EXPECTED
is()
{
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1: got '$2', expected '$3'"
	fi
}

# between WHAT ACTUAL LOW HIGH
between()
{
	if [ "$2" -ge "$3" ] 2>/dev/null && [ "$2" -le "$4" ]; then
		pass "$1 ($2)"
	else
		fail "$1: got '$2', expected $3 to $4"
	fi
}

at_least() { between "$1" "$2" "$3" 9000000000000000000; }

# near WHAT ACTUAL EXPECTED PARTS_PER_MILLION
near()
{
	between "$1" "$2" $(($3 - $3 * $4 / 1000000)) $(($3 + $3 * $4 / 1000000))
}

# says WHAT FILE REGEX
says()
{
	if grep -qE -- "$3" "$2"; then
		pass "$1"
	else
		fail "$1: no /$3/ in: $(head -c 600 "$2" | tr '\n' ' ')"
	fi
}

# exits WHAT STATUS REGEX COMMAND...: its status, and what it says in "err".
exits()
{
	what=$1 expected=$2 regex=$3
	shift 3
	"$@" >out 2>err
	is "$what: status" $? "$expected"
	says "$what: message" err "$regex"
}
