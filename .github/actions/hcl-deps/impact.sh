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

if [[ $(git config remote.origin.promisor || true) == true ]]; then
  echo "The clone is partial, so the files that impact reads are fetched."
  GIT_TERMINAL_PROMPT=0 as_plain_text bash "$GITHUB_ACTION_PATH/fetch.sh" "$since" ||
    annotate warning "Cannot fetch the files that this partial clone lacks. Give actions/checkout no filter."
fi

# Without the earlier releases an upgrade is only a blind spot, so a failure here stops nothing.
if [[ $INPUT_GET == true ]]; then
  as_plain_text hcl_deps get "--since=$since" || true
fi

folder=$(new_folder)
flags=("--since=$since" "--report-dir=$folder")
while read -r address; do
  [[ -z $address ]] || flags+=("--accept=$address")
done <<<"${INPUT_ACCEPT//$'\r'/}"
judge impact "${flags[@]}" 2>"$folder/error" && status=0 || status=$?
if ((status > 1)); then
  summarise "hcl-deps impact failed" "$folder/error"
  fail "$(cat "$folder/error")"
fi
as_plain_text cat "$folder/error"
cat "$folder/impact.md" >>"$GITHUB_STEP_SUMMARY"
for list in roots deployments; do
  printf '%s=%s\n' "$list" "$(tr -d '\r\n' <"$folder/$list.json")"
done >>"$GITHUB_OUTPUT"
printf 'report=%s\n' "$folder/impact.md" >>"$GITHUB_OUTPUT"
exit "$status"
