# SPDX-License-Identifier: GPL-2.0-only
# make install and uninstall without a kernel, the man page, and bash completion.

load ../helpers

setup() { cd "$BATS_TEST_TMPDIR" || return; }

make_here() {
	make -s -C "$ROOT" KDIR=/nonexistent "$@"
}

commands() {
	sed -n 's/^COMMAND(\([a-z0-9]*\),.*/\1/p' "$ROOT"/userctl/cmd/*.c
}

# Print the flags and parameters in a command's --help.
flags_of() {
	"$SPINCTL" "$1" --help | awk '/^  --/ { print $1 } listing && /^[a-z]/ { print "--" $1 }
		/^Parameters/ { listing = 1 }'
}

# offered WORD...: print what bash would offer for the last word.
offered() {
	# shellcheck disable=SC2016 # for the inner shell
	bash -c 'source <("$0" --bash-completion)
		COMP_WORDS=(spinctl "$@") COMP_CWORD=$#
		_spinctl
		echo "${COMPREPLY[*]}"' "$SPINCTL" "$@"
}

@test "install keeps to DESTDIR and PREFIX, and uninstall leaves only what was there" {
	prefix="a root/opt/sm"
	mkdir -p "$prefix/bin"
	touch "$prefix/bin/other"
	run -0 make_here install "DESTDIR=$PWD/a root" PREFIX=/opt/sm
	[[ $output == *'spinmod.ko was not installed'* ]]
	[[ $("$prefix/bin/spinctl" --version) == "spinctl $(make_here version)" ]]
	[[ -s $prefix/share/man/man1/spinctl.1 && -s $prefix/share/bash-completion/completions/spinctl ]]
	[[ -s $prefix/share/doc/spinctl/COPYING && -s $prefix/share/doc/spinctl/docs/install.md ]]
	grep -qx "PACKAGE_VERSION=\"$(make_here version)\"" "$prefix"/src/spinmod-*/dkms.conf
	[[ -z $(find "a root" -type f ! -path "$prefix/*") ]]

	make_here uninstall "DESTDIR=$PWD/a root" PREFIX=/opt/sm
	[[ $(find "a root" -type f) == "$prefix/bin/other" ]]
	[[ -z $(find "a root" -name '*spin*') ]]
}

@test "a ~ that the shell left alone is the home folder, or is refused" {
	# shellcheck disable=SC2088 # that is the point
	HOME="$PWD/my home" make_here install-dkms 'PREFIX=~/.local'
	[[ -s $(echo "my home"/.local/src/spinmod-*/Kbuild) && ! -e $ROOT/~ ]]
	run -2 make_here install-dkms 'DESTDIR=~nobody/root'
	[[ $output == *'DESTDIR=~nobody/root'* && ! -e $ROOT/~nobody ]]
}

@test "make module names a blank in the checkout's path" {
	copy_checkout "$PWD/two words"
	run -2 make -s -C "two words" module
	[[ $output == *blank*'two words'* ]]
}

@test "dkms.conf and Debian's changelog have spinctl's version" {
	version=$("$SPINCTL" --version)
	# shellcheck disable=SC2016 # for the inner shell
	[[ $(bash -c '. "$0"; echo "spinctl $PACKAGE_VERSION"' "$ROOT/dkms.conf") == "$version" ]]
	[[ $(head -n 1 "$ROOT/debian/changelog") == "spinmod (${version#spinctl }"[\)+~-]* ]]
}

@test "the man page has every command, flag and lock, and roff has no complaint" {
	"$SPINCTL" --man >spinctl.1
	LC_ALL=C MANWIDTH=200 run -0 --separate-stderr man --warnings -l spinctl.1
	# shellcheck disable=SC2154 # run sets it
	[[ -z $stderr ]]
	for command in $(commands); do
		[[ $output == *"spinctl $command [FLAGS]"* ]]
		for flag in $(flags_of "$command"); do
			[[ $output == *"  $flag"[[:space:]]* ]]
		done
	done
	for lock in $("$SPINCTL" list --format json | jq -r '.locks[].name'); do
		[[ $output == *"  $lock"[[:space:]]* ]]
	done
}

@test "completion offers every command, and exactly the flags of its help" {
	for command in $(commands); do
		[[ " $(offered '') " == *" $command "* ]]
		diff <(offered "$command" -- | tr ' ' '\n' | sort -u) \
			<({ echo --help && flags_of "$command"; } | tr _ - | sort -u)
	done
}

@test "completion offers values and files" {
	touch one.rec
	[[ $(offered run --impl bus) == busted ]]
	[[ $(offered run --context no) == 'nopreempt noirq' ]]
	[[ $(offered run --context = p) == preempt ]]
	[[ $(offered run --spins_per_delay '') == 'auto perlock' ]]
	[[ $(offered compare cas bus) == busted && $(offered experiment tas-v) == tas-vs-cas ]]
	[[ $(offered doctor --format j) == json ]]
	[[ $(offered run --hold-ns '') == '' ]]
	[[ $(offered show on) == one.rec && $(offered run -o on) == one.rec ]]
}
