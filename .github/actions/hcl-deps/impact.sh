#!/usr/bin/env bash
# Says what the change will do: on the edited lines, in the job summary, and as the action's outputs.
set -euo pipefail
# shellcheck source=.github/actions/hcl-deps/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

# The three dots ask for the merge base, so that later commits on the base are no part of the change.
since=${INPUT_SINCE:-${MERGE_QUEUE_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF...}}}
if [[ -z $since ]]; then
  annotate notice "impact did not run, because this is no pull request and the input since is not set."
  exit 0
fi

if [[ $(git rev-parse --is-shallow-repository 2>/dev/null) == true ]]; then
  echo "The checkout is shallow, so its history is fetched."
  # HEAD is named too, because the merge commit of a pull request is on no branch.
  GIT_TERMINAL_PROMPT=0 as_plain_text git fetch --quiet --unshallow --no-recurse-submodules origin \
    '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)" ||
    annotate warning "Cannot fetch the history of this shallow checkout. Give actions/checkout fetch-depth: 0."
fi

# Without the earlier releases an upgrade is only a blind spot, so a failure here stops nothing.
if [[ $INPUT_GET == true ]]; then
  as_plain_text hcl_deps get "--since=$since" || true
fi

folder=$(new_folder)
if ! hcl_deps impact "--since=$since" --format=markdown --fail-on=never >"$folder/impact.md" 2>"$folder/error"; then
  summarise "hcl-deps impact failed" "$folder/error"
  fail "$(cat "$folder/error")"
fi
cat "$folder/impact.md" >>"$GITHUB_STEP_SUMMARY"
roots=$(hcl_deps impact "--since=$since" --list-roots --format=json | tr -d '\r\n')
printf 'roots=%s\nreport=%s\n' "$roots" "$folder/impact.md" >>"$GITHUB_OUTPUT"

judge impact "--since=$since"
