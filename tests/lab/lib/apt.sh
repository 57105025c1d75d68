# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Fetching from Debian without root and without touching the machine's package
# database. The mirrors are those that the machine's own apt uses.

# mirror SUITE DEFAULT
mirror()
{
	# shellcheck disable=SC2016 # apt expands the field
	env -u APT_CONFIG apt-get indextargets --no-release-info \
		--format '$(REPO_URI)' "Release: $1" 'Component: main' |
		awk -v uri="$2" 'NR == 1 { uri = $0 } END { print uri }'
}

# apt_open TYPE:SUITE...: point apt at these suites, for $arch, with its state in
# ./apt.
apt_open()
{
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg source uri

	mkdir -p apt/{lists/partial,archives/partial,none}
	touch apt/status
	for source; do
		case $source in
		*-security)
			uri=$(mirror bookworm-security \
				http://deb.debian.org/debian-security) ;;
		*)
			uri=$(mirror bookworm http://deb.debian.org/debian) ;;
		esac
		echo "${source%:*} [signed-by=$keyring] $uri ${source#*:} main"
	done >apt/sources.list

	# Read last, so that the machine's proxy holds and its hooks do not.
	cat >apt/conf <<-END
	#clear APT::Update;
	#clear DPkg;
	#clear APT::Architectures;
	APT::Architecture "$arch";
	APT::Architectures { "$arch"; "amd64"; };
	APT::Install-Recommends "false";
	APT::Sandbox::User "$(id -un)";
	APT::Update::Error-Mode "any";
	Acquire::Languages "none";
	Acquire::Retries "3";
	Debug::NoLocking "true";
	Dir::Cache "$PWD/apt";
	Dir::Etc::SourceList "$PWD/apt/sources.list";
	Dir::Etc::SourceParts "$PWD/apt/none";
	Dir::State "$PWD/apt";
	Dir::State::status "$PWD/apt/status";
	END
	apt_get update
}

apt_get()
{
	apt-get -q -y -c apt/conf "$@"
}

# apt_depends PACKAGE PATTERN: print its dependencies that match.
apt_depends()
{
	apt-cache -c apt/conf depends "$1" |
		awk -v want="$2" '$1 == "Depends:" && $2 ~ want { sub(/:.*/, "", $2); print $2 }'
}

# unpack DIR DEB...
unpack()
{
	local deb

	for deb in "${@:2}"; do
		dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
}
