#!/usr/bin/env bash
# Verifies a release archive, unpacks it, and puts hcl-deps on the PATH of the later steps.
set -euo pipefail
# shellcheck source=.github/actions/hcl-deps/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

# A mistyped switch would otherwise skip its step, and the job would pass without having looked.
require_boolean() {
  [[ $2 == true || $2 == false ]] || fail "The input $1 must be true or false, not '$2'."
}
require_boolean get "$INPUT_GET"
require_boolean check "$INPUT_CHECK"
require_boolean impact "$INPUT_IMPACT"
require_boolean comment "$INPUT_COMMENT"
require_boolean fail-on-gaps "$INPUT_FAIL_ON_GAPS"

folder=$(new_folder)

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$folder/$1" --url "$url/$1" ||
    fail "Cannot download $1 of release v$version. Check the inputs version and download-url. \
For a private repository, download the archive first and give its path as the input archive."
}

if [[ -n $INPUT_ARCHIVE ]]; then
  archive=$INPUT_ARCHIVE
  [[ -f $archive ]] || fail "The archive $archive does not exist."
else
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) target=x86_64-unknown-linux-gnu ;;
    Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
    macOS-X64) target=x86_64-apple-darwin ;;
    macOS-ARM64) target=aarch64-apple-darwin ;;
    Windows-X64) target=x86_64-pc-windows-msvc ;;
    *) fail "There is no release for $RUNNER_OS on $RUNNER_ARCH. Build one, and give it as the input archive." ;;
  esac

  # The action's own checkout names its release, also when a workflow pins it by commit.
  version=${INPUT_VERSION#v}
  [[ -n $version ]] || version=$(bash "$GITHUB_ACTION_PATH/../../release/version.sh")
  [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+[-+.0-9A-Za-z]*$ ]] ||
    fail "The input version must be like 1.2.3, not '$INPUT_VERSION'."

  url=${INPUT_DOWNLOAD_URL%/}
  if [[ -z $url ]]; then
    [[ -n $ACTION_REPOSITORY ]] ||
      fail "An action that is used by its path has no releases. Give the input archive or download-url."
    url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
  fi
  download "hcl-deps-$version-$target.tar.gz"
  [[ -n $INPUT_SHA256 ]] || download SHA256SUMS
  archive=$folder/hcl-deps-$version-$target.tar.gz
fi

name=$(basename -- "$archive")
expected=$(tr A-F a-f <<<"$INPUT_SHA256")
if [[ -z $expected ]]; then
  sums=$(dirname -- "$archive")/SHA256SUMS
  [[ -f $sums ]] || fail "Nothing verifies $name. Put SHA256SUMS beside it, or give the input sha256."
  while IFS=$' \r' read -r sum file _ || [[ -n $sum ]]; do
    [[ ${file#\*} != "$name" ]] || expected=$sum
  done <"$sums"
  [[ -n $expected ]] || fail "SHA256SUMS does not list $name."
fi
actual=$(sha256_of "$archive")
[[ $actual == "$expected" ]] || fail "The checksum of $name is $actual, but should be $expected."

# Through standard input, because GNU tar takes the drive of a Windows path for a host.
(cd "$folder" && tar -xzf - --strip-components 1) <"$archive" || fail "Cannot unpack $name."
"$folder/hcl-deps" --version ||
  fail "The hcl-deps in $name does not run here. On Linux, a release needs glibc 2.28 or later."
echo "$folder" >>"$GITHUB_PATH"
