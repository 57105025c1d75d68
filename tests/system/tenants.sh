# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the tests use these
#
# For the tests of guests that use their own PMU.

COLLECTORS='--vm serve stat record top'

# The runner expects the module to be loaded, however a test ends.
unload()
{
	rmmod pmcmod
	trap reload EXIT
}

reload()
{
	insmod /work/pmcmod.ko
	trap - EXIT
}

# begin_collector NAME and end_collector NAME: one of those, on the whole host and
# otherwise with default options.
begin_collector()
{
	rm -f begun ended output
	case $1 in
	--vm)
		begin ;;
	serve)
		collect pmcread serve -o output 2>err
		await test -s output ;;
	*)
		collect pmcread "$1" -a -o output -- minivm touch=begun await=ended 2>err
		await test -e begun ;;
	esac
}

end_collector()
{
	[ "$1" != serve ] || signal TERM
	end
}

# counters_that_read INSTRUCTIONS RUNS: how many of those that minivm has printed. KVM
# may count the OUT that ends each run, which it completes itself.
counters_that_read()
{
	xargs -n1 | awk -v least=$(($1 * $2)) -v runs="$2" \
		'$1 >= least && $1 <= least + runs { n++ } END { print n + 0 }'
}

# guest_doubts VM: what its totals in "csv" say of its guest's values, a line for each.
guest_doubts() { grep ",true,vm,$1," csv | grep -oE 'guest:[^|]*'; }

# is_marked WHAT VM: its instructions do not pass for exact.
is_marked()
{
	guest_doubts "$2" >doubts
	says "$1" doubts 'guest:instructions (not counted|scaled [0-9]{1,2}\.)'
}
