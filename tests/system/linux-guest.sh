# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Debian's kernels as guests of Debian's QEMU, with KASLR. They come from --with-guest.

guest_kernels() { (cd /boot/guests && echo *); }

# The guest has the lab's own programs, at the same paths. It runs what it is sent.
make_initramfs()
{
	cat >/guest-init <<-'END'
	#!/bin/sh
	export PATH=/usr/local/bin:/usr/bin:/bin
	mkdir /proc /sys /tmp
	mount -t proc proc /proc
	mount -t sysfs sysfs /sys
	mount -t devtmpfs dev /dev
	stty -echo
	plant() { echo "$2" >"/sys/module/planted/parameters/$1"; }
	address_of() { echo "0x$(grep -m1 " $1\$" /proc/kallsyms | cut -d' ' -f1)"; }
	echo "finished boot"
	while read -r step command; do
		eval "$command"
		echo "finished $step"
	done
	END
	chmod +x /guest-init
	cp "/boot/guests/$1/planted.ko" /
	{
		printf '%s\n' /guest-init /planted.ko /dev /dev/console /usr /usr/bin /usr/local \
			/usr/local/bin /lib /lib/*-gnu /lib/*-gnu/ld*
		find /bin /lib64
		for program in shares shares-bare $GUEST_PROGRAMS; do
			command -v "$program"
			LD_TRACE_LOADED_OBJECTS=1 "$program" | awk '$2 == "=>" { print $3 }'
		done
	} | cut -c2- | awk '!seen[$0]++' | (cd / && cpio -o -H newc) >"$2" 2>/dev/null
}

# start_guest NAME KERNEL [QEMU'S OPTION]...: its pid is in NAME.pid, and its console in NAME.out.
start_guest()
{
	name=$1 image=/boot/guests/$2/kernel
	make_initramfs "$2" "$name.cpio"
	shift 2
	if [ "$(uname -m)" = x86_64 ]; then
		console="console=ttyS0 initcall_blacklist=ftrace_check_for_weak_functions"
		set -- qemu-system-x86_64 -m 384 -cpu host "$@"
	else
		console=console=hvc0
		set -- qemu-system-ppc64 -m 512 "$@" -machine \
			pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off,cap-htm=off
	fi
	mkfifo "$name.in"
	"$@" -name "guest=$name" -accel kvm -nodefaults -display none -serial stdio \
		-kernel "$image" -initrd "$name.cpio" \
		-append "$console quiet cryptomgr.notests rdinit=/guest-init $GUEST_APPEND" \
		<>"$name.in" >>"$name.out" 2>&1 &
	echo $! >"$name.pid"

	cat >in-guest <<-'END'
	#!/bin/sh
	# in-guest NAME COMMAND: until it has ended there.
	echo "$$ $2" >"$1.in"
	until grep -q "finished $$[^0-9]" "$1.out"; do
		kill -0 "$(cat "$1.pid")" || exit
		usleep 200000
	done
	END
	chmod +x in-guest
}

# booted NAME: waits for that.
booted()
{
	for _ in $(seq 120); do
		! grep -q 'finished boot' "$1.out" || return 0
		kill -0 "$(cat "$1.pid")" || break
		sleep 1
	done
	fail "$1 has not booted: $(tail -5 "$1.out")"
	exit 1
}

stop_guest()
{
	kill "$(cat "$1.pid")"
	wait "$(cat "$1.pid")"
	rm "$1".*
}

# told NAME KEY: the value in its last line of "KEY=VALUE".
told() { sed -n "s/^$2=\(.*\)\r$/\1/p" "$1.out" | tail -1; }

# inspect NAME COMMAND [OPTION]...: records into "data" while it runs that.
inspect()
{
	name=$1 command=$2
	shift 2
	rm -f data
	pmcread record -o data --vm="$name" --inspect "$@" ./in-guest "$name" "$command" 2>record.err ||
		fail "pmcread: $(cat record.err)"
}

# part CONDITION AMONG: the share of some rows among others, in hundredths of a percent.
part()
{
	of_rows "map(select($2)) | (map(select($1) | .self) | add // 0) / (map(.self) | add) * 10000 | round"
}

# stacks_share REGEX AMONG: likewise, for the lines of folded stacks in "stacks".
stacks_share()
{
	awk -v some="$1" -v among="$2" '$0 ~ among { all += $NF; if ($0 ~ some) n += $NF }
		END { printf "%.0f\n", all ? 10000 * n / all : -1 }' stacks
}

fold_stacks() { pmcread export --to folded -i data >stacks 2>err || fail "pmcread: $(cat err)"; }
