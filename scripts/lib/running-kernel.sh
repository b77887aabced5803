# SPDX-License-Identifier: GPL-2.0-only
# What a module for this machine's own kernel needs: its headers, and the compiler that built it.
# shellcheck shell=bash disable=SC2034 # "obstacle" is for the caller

RELEASE=$(uname -r)
KERNEL_HEADERS=${KDIR:-/lib/modules/$RELEASE/build}

# Under "sudo scripts/run", leave no files of root's in somebody else's checkout.
checkout_make() {
	local make=(make -s --no-print-directory -C "$ROOT" -j "$(nproc)" "$@")

	if ((EUID == 0)) && [[ ${SUDO_USER:-} == "$(stat -c %U "$ROOT")" ]]; then
		make=(runuser -u "$SUDO_USER" -- "${make[@]}")
	fi
	"${make[@]}"
}

# Print the package of the running kernel's headers, if it is known.
kernel_headers_package() {
	local flavour=${RELEASE##*-}

	case $PACKAGE_MANAGER:$RELEASE in
	apt:*-pve) echo "proxmox-headers-$RELEASE" ;;
	apt:*) echo "linux-headers-$RELEASE" ;;
	dnf:*uek*) echo "kernel-uek-devel-$RELEASE" ;;
	# Whatever its flavour calls the package: kernel-64k-devel, kernel6.12-devel.
	dnf:*) echo "kernel-devel-uname-r = $RELEASE" ;;
	zypper:*) echo "kernel-$flavour-devel = ${RELEASE%-*}" ;;
	pacman:*-lts | pacman:*-zen | pacman:*-hardened) echo "linux-$flavour-headers" ;;
	pacman:*) echo linux-headers ;;
	apk:*) echo "linux-$flavour-dev" ;;
	esac
}

# kernel_compiler_packages NAME MAJOR: print those that may have it, if they are known.
kernel_compiler_packages() {
	case $PACKAGE_MANAGER:$1 in
	apt:gcc) echo "gcc-$2" ;;
	apt:clang) echo "clang-$2 lld-$2 llvm-$2" ;;
	dnf:gcc) [[ $RELEASE == *.el[0-9]* ]] && echo "gcc-toolset-$2-gcc" || echo "gcc$2" ;;
	zypper:gcc) echo "gcc$2" ;;
	zypper:clang) echo "clang$2 lld$2 llvm$2" ;;
	dnf:clang | pacman:clang | apk:clang) echo clang lld llvm ;;
	esac
}

# The Makefile says which it is, such as gcc-12, and finds it once it is there.
kernel_install_compiler() {
	local name major usual packages

	KERNEL_CC=$(checkout_make kernel-cc) || return 0
	IFS=- read -r name major <<<"$KERNEL_CC"
	usual=$(gcc -dumpversion 2>/dev/null) || true
	[[ -n $major && $KERNEL_CC != "gcc-${usual%%.*}" ]] || return 0
	read -ra packages <<<"$(kernel_compiler_packages "$name" "$major")"
	packages_install_named "${packages[@]}" || true
}

# Install what is missing. Without headers, set "obstacle" and fail.
kernel_install() {
	local package

	package=$(kernel_headers_package)
	[[ -f $KERNEL_HEADERS/Makefile || -z $package ]] || packages_install_named "$package" || true
	if [[ ! -f $KERNEL_HEADERS/Makefile ]]; then
		obstacle="the headers of kernel $RELEASE are not in $KERNEL_HEADERS"
		return 1
	fi
	packages_install binutils kmod libelf1 || true
	kernel_install_compiler
}

# Build spinmod.ko, or else set "obstacle" and fail.
kernel_build_module() {
	kernel_install || return
	! quietly checkout_make module || return 0
	obstacle="it does not build for kernel $RELEASE${KERNEL_CC:+, whose compiler is $KERNEL_CC}; the errors are above"
	return 1
}
