#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The commands that scripts/run gives on other distributions, whose programs are stand-ins here.
# tests/full/rpm.bats gives the same commands to the real dnf and zypper.
# shellcheck disable=SC2016 # the stand-ins expand it

load ../helpers
load distribution

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	touch commands installed repositories
	for program in apt-get zypper yum; do
		stand_in $program 'logged "$@"'
	done
	stand_in dnf 'case $* in *repolist*) cat repositories ;; *) logged "$@" ;; esac'
	for program in rpm pacman apk; do
		stand_in $program 'for last; do :; done; grep -qxF -- "$last" installed'
	done
	stand_in dpkg-query 'echo installed base,; sed "s/.*/installed &,/" installed'
}

# headers CONFIG_LINE...: the kernel's headers are installed.
headers() {
	mkdir -p "$KDIR"
	touch "$KDIR/Makefile"
	printf 'CONFIG_%s\n' "$@" >"$KDIR/.config"
}

gave() {
	grep -qxF -- "$*" commands || { cat commands && false; }
}

install() {
	"$ROOT/scripts/run" --install
}

DNF='dnf install --assumeyes --setopt=install_weak_deps=False'
ZYPPER='zypper --non-interactive install --no-recommends'

@test "dnf installs only what is missing, and the running kernel's headers" {
	distribution amzn fedora 6.1.112-122.189.amzn2023.aarch64
	printf '%s\n' gcc make glibc-devel zlib-devel >installed
	run -0 install
	gave "$DNF pkgconf-pkg-config hwloc-devel jansson-devel"
	gave "$DNF kernel-devel-uname-r = 6.1.112-122.189.amzn2023.aarch64"
	[[ $output == *'only spinctl can be built'*'the headers of kernel 6.1.112'* ]]
}

@test "the repository that is off by default is used, by each rebuild's name for it" {
	distribution rocky 'rhel centos fedora' 5.14.0-427.el9.x86_64
	printf '%s\n' gcc make glibc-devel zlib-devel pkgconf-pkg-config jansson-devel >installed
	for name in crb powertools ol9_codeready_builder codeready-builder-for-rhel-9-x86_64-rpms \
		codeready-builder-for-rhel-8-rhui-rpms; do
		printf '%s  Its name\n' 'repo id' devel "$name"{-debug,,-source} \
			codeready-builder-for-rhel-9-x86_64-eus-rpms >repositories
		install
		gave "$DNF --enablerepo=$name hwloc-devel"
	done
}

@test "zypper installs by SUSE's names, though there is an apt-get" {
	distribution opensuse-leap 'suse opensuse' 6.4.0-150600.23.25-default
	install
	gave "$ZYPPER gcc make glibc-devel pkg-config hwloc-devel libjansson-devel zlib-devel"
	gave "$ZYPPER kernel-default-devel = 6.4.0-150600.23.25"
	run -1 grep apt-get commands
}

@test "elsewhere nothing is installed, and the command is named" {
	distribution manjaro arch 6.6.52-1-lts
	printf '%s\n' gcc make glibc pkgconf zlib >installed
	run -0 install
	[[ $output == *'as root: pacman --sync --needed hwloc jansson'*' linux-lts-headers'* ]]
	distribution alpine '' 6.6.52-0-virt
	run -0 install
	[[ $output == *'as root: apk add musl-dev hwloc-dev jansson-dev zlib-dev'*' linux-virt-dev'* ]]
	distribution gentoo '' 6.6.52-gentoo
	run -0 install
	[[ $output == *'as root: emerge '*'sys-apps/hwloc dev-libs/jansson'* ]]
	distribution nixos '' 6.6.52
	run -0 install
	[[ $output == *"equivalents of Debian's gcc"*libhwloc-dev* ]]
	[[ ! -s commands ]]
}

@test "a failed installation leaves a command that can be pasted" {
	distribution rhel fedora 4.18.0-553.el8_10.x86_64
	stand_in dnf 'echo No match; exit 1'
	run -1 install
	[[ $output == *'No match'*"as root: $DNF gcc "*' hwloc-devel '* ]]
	[[ $output == *"as root: $DNF 'kernel-devel-uname-r = 4.18.0-553.el8_10.x86_64'"* ]]
}

@test "the kernel's compiler is installed by each distribution's name, unless it is the usual one" {
	distribution ubuntu debian 6.8.0-45-generic
	headers "GCC_VERSION=$(gcc -dumpversion | cut -d . -f 1)0300"
	install
	run -1 grep 'gcc-[0-9]' commands
	headers GCC_VERSION=920300 CLANG_VERSION=0
	install
	grep -q '^apt-get install .* gcc-92$' commands
	distribution ol fedora 5.15.0-300.el8uek.x86_64
	install
	gave "$DNF gcc-toolset-92-gcc"
	distribution amzn fedora 6.12.20-23.97.amzn2023.x86_64
	install
	gave "$DNF gcc92"
	distribution sles suse 6.4.0-150600.23.25-default
	install
	gave "$ZYPPER gcc92"
	headers CC_IS_CLANG=y GCC_VERSION=0 CLANG_VERSION=970006
	install
	gave "$ZYPPER clang97 lld97 llvm97"
}

# The part of scripts/run that precedes loading.
build_module() {
	bash -c 'for part in common packages running-kernel; do . "$0/$part.sh"; done
		kernel_build_module || { echo "$obstacle" && false; }' "$ROOT/scripts/lib"
}

@test "the module is built with that compiler, and the lack of it is named" {
	distribution ubuntu debian 6.8.0-45-generic
	headers GCC_VERSION=920300
	printf 'modules:\n\ttest "$(CC)" = gcc-92\n' >"$KDIR/Makefile"
	run -1 build_module
	[[ ${lines[-1]} == *'does not build'*'whose compiler is gcc-92;'* ]]
	stand_in apt-get 'case $* in *gcc-92) touch bin/gcc-92; chmod +x bin/gcc-92 ;; esac'
	run -0 build_module
}

@test "where there is neither a module nor a guest, the machine is measured natively" {
	for id in ubuntu rhel; do
		distribution $id '' 6.8.0-45-generic
		SPINMOD_MIRROR='' run -0 "$ROOT/scripts/run" --no-load threads=1 duration_ms=50
		[[ $output == *'virtual machine either'*'from user space'*low_ns* ]]
	done
}
