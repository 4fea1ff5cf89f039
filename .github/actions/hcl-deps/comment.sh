#!/usr/bin/env bash
# Keeps the report in one comment on the pull request, which it finds again by a marker.
set -euo pipefail
# shellcheck source=.github/actions/hcl-deps/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

[[ -n $NUMBER && -n $REPORT ]] || exit 0
folder=$(new_folder)
# Each job, and each part of a matrix over paths, has a comment of its own.
printf '%s\n' "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$SUBJECT" >"$folder/subject"
marker="<!-- hcl-deps $(sha256_of "$folder/subject" | cut -c 1-16) -->"
issues=repos/$GITHUB_REPOSITORY/issues

# The token goes through standard input, where no other process can read it.
api() {
  curl --fail --silent --show-error --header @- --header 'Accept: application/vnd.github+json' \
    "${@:2}" --url "$GITHUB_API_URL/$1" <<<"Authorization: Bearer $INPUT_TOKEN"
}

# Anyone can write the marker, so the author counts too. The job's own token has no user, and is a bot's.
find_own() {
  local login page
  login=$(api user 2>/dev/null | jq --raw-output .login) || login=
  for ((page = 1; ; page++)); do
    api "$issues/$NUMBER/comments?per_page=100&page=$page" >"$folder/page" || return
    jq --exit-status --arg marker "$marker" --arg login "$login" '
      map(select(if $login == "" then .user.type == "Bot" else .user.login == $login end)
        | select(.body | startswith($marker)))[0].id // empty' "$folder/page" && return
    (($(jq length "$folder/page") == 100)) || return 0
  done
}

post() {
  local id
  id=$(find_own | tr -d '\r') || return
  jq --raw-input --slurp --arg marker "$marker" '{body: ($marker + "\n" + .)}' "$REPORT" >"$folder/body" || return
  if [[ -n $id ]]; then
    api "$issues/comments/$id" --request PATCH --data-binary "@$folder/body" >/dev/null
  elif [[ $ROOTS != '[]' ]]; then
    api "$issues/$NUMBER/comments" --data-binary "@$folder/body" >/dev/null
  fi
}

post || annotate warning "Cannot comment. That needs jq and the permission pull-requests: write, \
which a pull request from a fork does not get. The report is in the job summary."
