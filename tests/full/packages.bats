# SPDX-License-Identifier: GPL-2.0-only
# The Debian packages, unpacked into a scratch root once their checkout is gone.

load ../helpers
load installed

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir parent
	copy_checkout parent/checkout
	DEB_BUILD_OPTIONS='terse optimize=+lto' env -u CFLAGS make -s -C parent/checkout deb 3>&-
	ls -A parent >beside
	mv parent/checkout/build/*.{deb,changes,buildinfo} .
	rm -r parent
	for package in {spinctl,spinmod-dkms}_*.deb; do
		dpkg-deb --extract "$package" root
	done
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

@test "make deb writes nothing beside the checkout, and lintian has nothing to say" {
	[[ $(<beside) == checkout ]]
	lintian --fail-on error,warning ./*.changes
}

@test "the spinctl package works without the checkout" {
	run -0 root/usr/bin/spinctl run --backend native --threads 1 --duration-ms 20 --format json
	jq -e '.status == "ok"' <<<"$output"
	run -0 man -M root/usr/share/man spinctl
	[[ $output == *'spinctl doctor'* ]]
	bash -c '. root/usr/share/bash-completion/completions/spinctl && complete -p spinctl'
}

@test "DKMS builds the packaged source, and that module does the main job" {
	version=$(dpkg-deb --field spinmod-dkms_*.deb Version)
	dpkg-deb --info spinmod-dkms_*.deb postinst | grep -qx "DKMS_VERSION=$version"
	mkdir dkms
	trees=(--sourcetree "$PWD/root/usr/src" --dkmstree "$PWD/dkms")
	dkms add "${trees[@]}" "spinmod/$version"
	# Under a real release's name DKMS might find a sign-file, and make itself a key in /var.
	CONFIG_DEBUG_INFO_BTF_MODULES='' dkms build "${trees[@]}" "spinmod/$version" -k 0-guest \
		--kernelsourcedir "$(guest_headers)" || { cat dkms/spinmod/*/build/make.log && false; }
	assert_main_job dkms/spinmod/"$version"/0-guest/*/module/spinmod.ko root/usr/bin/spinctl
}
