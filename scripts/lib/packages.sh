# SPDX-License-Identifier: GPL-2.0-only
# The packages that the scripts need, by Debian's names, and how each distribution installs them.
# shellcheck shell=bash disable=SC2034 # the lists are for the scripts

PACKAGES_BUILD=(gcc make libc6-dev pkgconf libhwloc-dev libjansson-dev zlib1g-dev)
PACKAGES_GUEST=(binutils cpio kmod libelf1 procps rsync xz-utils zstd)
PACKAGES_UML=(bc bison flex)
PACKAGES_TEST=(
	bats bison bzip2 ccache clang clang-format clang-tidy flex git gnuplot-nox jq libck-dev
	libclang-rt-dev libcmocka-dev lld locales man-db patch perl postgresql-server-dev-all
	shellcheck sparse trace-cmd unzip zip
)
PACKAGES_FULL=(
	ansible-core chromium createrepo-c debhelper dh-dkms dkms dnf lintian
	rpm zypper
)

# What the other distributions call those that building and measuring need.
PACKAGES_ELSEWHERE='
	apt             dnf                    zypper            pacman    apk            emerge
	binutils        binutils               binutils          binutils  binutils       sys-devel/binutils
	bison           bison                  bison             bison     bison          sys-devel/bison
	bzip2           bzip2                  bzip2             bzip2     bzip2          app-arch/bzip2
	flex            flex                   flex              flex      flex           sys-devel/flex
	gcc             gcc                    gcc               gcc       gcc            sys-devel/gcc
	git             git                    git               git       git            dev-vcs/git
	kmod            kmod                   kmod              kmod      kmod           sys-apps/kmod
	libc6-dev       glibc-devel            glibc-devel       glibc     musl-dev       sys-libs/glibc
	libelf1         elfutils-libelf-devel  libelf-devel      libelf    elfutils-dev   dev-libs/elfutils
	libhwloc-dev    hwloc-devel            hwloc-devel       hwloc     hwloc-dev      sys-apps/hwloc
	libjansson-dev  jansson-devel          libjansson-devel  jansson   jansson-dev    dev-libs/jansson
	make            make                   make              make      make           dev-build/make
	patch           patch                  patch             patch     patch          sys-devel/patch
	perl            perl                   perl              perl      perl           dev-lang/perl
	pkgconf         pkgconf-pkg-config     pkg-config        pkgconf   pkgconf        dev-util/pkgconf
	zlib1g-dev      zlib-devel             zlib-devel        zlib      zlib-dev       sys-libs/zlib
'

# Print this distribution's name for a package of Debian's, if it is known.
package_name() {
	awk -v manager="$PACKAGE_MANAGER" -v name="$1" '
		$1 == "apt" { for (i = 1; i <= NF; i++) if ($i == manager) column = i }
		$1 == name && column { print $column }' <<<"$PACKAGES_ELSEWHERE"
}

# Print those of the named packages that are not installed.
packages_missing() {
	local installed='' package

	! is_debian || installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides},\n' |
		grep '^installed')
	for package; do
		case $PACKAGE_MANAGER in
		apt) [[ $installed == *" $package"[\ ,]* ]] ;;
		dnf | zypper) rpm --query --whatprovides "$package" ;;
		pacman) pacman --query "$package" ;;
		apk) apk info --installed "$package" ;;
		emerge) compgen -G "/var/db/pkg/$package-[0-9]*" ;;
		esac &>/dev/null || echo "$package"
	done
}

apt_install() {
	quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-remove \
		--no-install-recommends -o DPkg::Lock::Timeout=600 "$@"
}

# RHEL and its rebuilds keep some -devel packages in a repository that is off by default.
# Print the options that turn it on for one command. Only root sees a subscription's.
dnf_builder_options() {
	local repolist=(dnf --quiet repolist --disabled)

	! can_be_root || repolist=(as_root "${repolist[@]}")
	{ "${repolist[@]}" 2>/dev/null || true; } | awk '
		tolower($1) ~ /^(crb|powertools)$|codeready.builder/ &&
			$1 !~ /debug|source|-(eus|e4s|aus|beta)-/ { print "--enablerepo=" $1 }'
}

# install_missing NAME...: or else print the command for whoever may, and fail.
install_missing() {
	local missing install options=()

	mapfile -t missing < <(packages_missing "$@")
	((${#missing[@]})) || return 0
	case $PACKAGE_MANAGER in
	apt) install=(apt-get install) ;;
	dnf)
		mapfile -t options < <(dnf_builder_options)
		install=(dnf install --assumeyes --setopt=install_weak_deps=False "${options[@]}")
		;;
	zypper) install=(zypper --non-interactive install --no-recommends) ;;
	pacman) install=(pacman --sync --needed) ;;
	apk) install=(apk add) ;;
	emerge) install=(emerge --noreplace) ;;
	esac
	# Amazon Linux 2 has only this, which takes the same options.
	[[ ${install[0]} != dnf ]] || have dnf || install[0]=yum

	if one_of "$PACKAGE_MANAGER" apt dnf zypper && can_be_root; then
		note "installing ${missing[*]}"
		if is_debian; then
			# A broken third-party source should not stand in the way.
			quietly as_root apt-get update || true
			! apt_install "${missing[@]}" || return 0
		else
			! quietly as_root "${install[@]}" "${missing[@]}" || return 0
		fi
	fi
	note "not installed; as root: $(shell_words "${install[@]}" "${missing[@]}")"
	return 1
}

# Install those that are missing of these, by this distribution's own names.
packages_install_named() {
	[[ -z $(packages_missing "$@") ]] || locked "$CACHE/install" install_missing "$@"
}

# Likewise, by Debian's names. Where it is not our part to install, name them and go on:
# they may be there under other names.
packages_install() {
	local package name names=() unknown=()

	for package; do
		name=$package
		is_debian || name=$(package_name "$package")
		if [[ -n $name ]]; then
			names+=("$name")
		else
			unknown+=("$package")
		fi
	done
	((${#unknown[@]} == 0)) ||
		note "if a step fails, install your distribution's equivalents of Debian's ${unknown[*]}"
	packages_install_named "${names[@]}" || ! one_of "$PACKAGE_MANAGER" apt dnf zypper
}

# Install from this release's backports, without adding them to apt's sources.
packages_install_backports() {
	locked "$CACHE/install" install_backports "$@"
}

install_backports() {
	local suite dir options

	suite=$(archive_host_suite)-backports
	note "installing from $suite: $*"
	dir=$(mktemp -d)
	# shellcheck disable=SC2064 # dir is local, and gone by then
	trap "as_root rm -rf ${dir@Q}" EXIT
	chmod 755 "$dir"
	mkdir -p "$dir/lists/partial"
	{
		archive_source "$suite"
		archive_source "${suite%-backports}"
	} >"$dir/sources.list"
	options=(-o "Dir::Etc::SourceList=$dir/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::State::Lists=$dir/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
	quietly as_root apt-get "${options[@]}" update &&
		apt_install "${options[@]}" --target-release "$suite" "$@"
}
