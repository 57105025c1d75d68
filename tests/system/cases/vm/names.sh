# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Each manager's command line, through /proc. tests/unit/ has the finer points.

U=1B4E28BA-2FA1-11D2-883F-0016D3CCA427 u=1b4e28ba-2fa1-11d2-883f-0016d3cca427
export MINIVM_STEPS="run await=go"
mkdir bin
as()
{
	program=bin/$1
	shift
	[ -e "$program" ] || ln -s /usr/local/bin/minivm "$program"
	"$program" "$@" &
}

as qemu-system-x86_64 -name plain -uuid $U
as renamed --name dashes
as qemu-system-x86_64 -name debug-threads=on,process=p,guest=a,,b
as qemu-kvm -name guest=libvirt,debug-threads=on -S -uuid $U
as kvm -id 109 -name proxmox,debug-threads=on -smbios type=1,uuid=$U
as firecracker --id cracker
as cloud-hypervisor --api-socket /run/ch.sock --platform system_uuid=$U
as lkvm run --name tool
as crosvm run --name cros
as unnamed -m 1G
unnamed=$!
long=$(printf '%050d' 0)
as qemu -name twin
as qemu -name twin
as qemu -name "${long}a"
as qemu -name "${long}b"
as qemu -name "$(printf 'guest==q"c,,b\\n\ne\033[31m\377')"
unset MINIVM_STEPS

all_up() { [ "$(find /sys/kernel/debug/kvm -name vcpu0 | wc -l)" = 15 ]; }
await all_up
pmcread --vm --format json -o json -- true 2>err
jq -r 'select(.vm) | "\(.vm | @json) \(.uuid)"' json | sort >got
sort >expected <<END
"plain" $u
"dashes" null
"a,b" null
"libvirt" $u
"proxmox" $u
"cracker" null
"/run/ch.sock" $u
"tool" null
"cros" null
"unnamed-$unnamed" null
"twin" null
"twin" null
"${long}a" null
"${long}b" null
"=q\\"c,b\\\\n\\ne\\u001b[31m\\\\xff" null
END
is "names and UUIDs in JSON" "$(diff expected got)" ""

pmcread --vm -e llc-misses,instructions -o table -- true 2>err
is "a line for each in the table" "$(wc -l <table)" 19
is "long names stay apart" "$(grep -c "^${long}[ab] " table)" 2
says "no control character reaches a terminal" table '^=q"c,b\\n\\x0ae\\x1b\[31m\\xff '
count -- true
says "CSV is quoted, and no formula" csv ",\"'=q\"\"c,b\\\\n\$"

chosen() { count "$@" -- true; cells vm | xargs; }
is "by name" "$(chosen ' TWIN ')" "twin twin"
is "by pid, or name" "$(chosen "pid:$unnamed" cros)" "cros unnamed-$unnamed"
is "by UUID" "$(chosen "uuid:$U")" "/run/ch.sock libvirt plain proxmox"
exits "a name that no VM has" 0 "no VM matches 'nonesuch'; choose from" \
	pmcread --vm nonesuch -- true

tar -xf /usr/local/bin/locale.tar -C /usr/lib/locale
for format in csv json; do
	for locale in C fr_FR.UTF-8; do
		LC_ALL=$locale pmcread --vm --format $format -- true 2>err |
			sed -E 's/[0-9]+/0/g; s/0\.0/0/g; s/null/0/g; s/,,/,0,/g; s/,,/,0,/g' >"in-$locale"
	done
	is "$format in French, but for the digits" "$(cmp in-C in-fr_FR.UTF-8)" ""
done

# The collector sleeps through the whole life of the second.
begin twin -e instructions
signal STOP
minivm instructions=1000000 run -- -name twin
signal CONT
end
is "one that ends before its name is read is shown all the same" "$(rows)" 3
is "as an upper bound" "$(cells quality | grep -c "upper bound.*name could not be read")" 1
