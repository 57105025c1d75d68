# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
set -e

if [ ! -e /dev/kvm ]; then
	echo "This machine runs no guests. Try: make demo MACHINE=amd" >&2
	exit 1
fi

cat <<END

Two KVM guests are about to run:
  web       2 vCPUs, each of 200,000,000 instructions with 5,000 LLC misses
  database  1 vCPU, 100,000,000 instructions with 2,000,000 LLC misses

# insmod pmcmod.ko
# pmcread --vm -- ...
END
insmod pmcmod.ko
pmcread --vm -- sh -c '
	minivm vcpus=2 instructions=200000000 misses=5000 exits=2000 run -- -name web &
	minivm instructions=100000000 misses=2000000 run -- -name database
	wait'
cat <<END

The module and pmcread are the real ones, but the counters are emulated: they
show that counts reach the right VM, and say nothing about real caches or speed.
END
