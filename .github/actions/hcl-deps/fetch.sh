#!/usr/bin/env bash
# Fetches into a partial clone what impact may read. Git would fetch it on demand, but impact runs no git.
set -euo pipefail

base=$1
[[ $base != *... ]] || base=$(git merge-base "${base%...}" HEAD)
commits=("$(git rev-parse --verify --end-of-options "$base^{commit}")" HEAD)
# A commit that accepts harm is forecast too.
while read -r commit; do
  commits+=("$commit")
done < <(git log --format=%H --regexp-ignore-case --grep='^Accept-Harm' "${commits[0]}..HEAD")

# A large repository has much else. So these are the changed files, those of a kind that a configuration
# reads, and all that lies in or below a module.
wanted() {
  local commit
  for commit in "${commits[@]}"; do git ls-tree -r --full-tree "$commit"; done | awk -F '\t' '
    { split($1, entry, " "); if (entry[2] == "blob") { path[NR] = $2; id[NR] = entry[3] } }
    $2 ~ /\/.*\.(tf|tofu|hcl)(\.json)?"?$/ { folder = $2; sub(/\/[^\/]*$/, "", folder); modules[folder] }
    END {
      for (line in path) {
        folder = path[line]
        is_read = folder !~ /\// || folder ~ /\.(tf|tofu|hcl|tfvars|json|ya?ml|toml|t?f?tpl|txt|csv)"?$|(^|\/)\.[^\/]*$/
        while (!is_read && sub(/\/[^\/]*$/, "", folder)) is_read = folder in modules
        if (is_read) print id[line]
      }
    }'
  git diff-tree -r --no-renames "${commits[0]}" HEAD | awk '{ print $3; print $4 }'
}

missing=$(comm -12 <(wanted | sort -u) \
  <(git rev-list --objects --no-walk --missing=print "${commits[@]}" | sed -n 's/^?//p' | sort -u))
[[ -z $missing ]] || git -c fetch.negotiationAlgorithm=noop fetch origin --quiet --no-tags \
  --no-write-fetch-head --recurse-submodules=no --filter=blob:none --stdin <<<"$missing"
