name: hcl-deps
description: Reports harmful Terraform and OpenTofu dependencies, and what a pull request will replace.

inputs:
  paths:
    description: The folders or files to look at, one on each line.
    default: .
  working-directory:
    description: The top folder of the checkout.
    default: .
  engine:
    description: terraform or tofu. By default the settings and the files decide.
    default: ""
  get:
    description: Whether to download missing modules with the terraform or tofu on PATH.
    default: "true"
  check:
    description: Whether to run `hcl-deps check`.
    default: "true"
  impact:
    description: Whether to run `hcl-deps impact`.
    default: "true"
  since:
    description: The revision that impact compares with. By default, the base of the pull request.
    default: ""
  check-fail-on:
    description: The least severity that fails the job. One of hint, info, warning, error and never.
    default: warning
  impact-fail-on:
    description: The harm that fails the job. One of harm, change, destroy, surprise, certain and never.
    default: harm
  accept:
    description: Addresses whose harm does not fail the job, one on each line.
    default: ""
  comment:
    description: Whether to keep the report of impact in one comment on the pull request.
    default: "false"
  token:
    description: The token for that comment. It needs the permission pull-requests write.
    default: ${{ github.token }}
  fail-on-gaps:
    description: Whether the job fails when a module call, the source of a Terragrunt unit or a Stacks file was not analysed.
    default: "false"
  version:
    description: The release to install. By default, the one that this action belongs to.
    default: ""
  download-url:
    description: A mirror of the release, as the URL of the folder with its archives and SHA256SUMS.
    default: ""
  archive:
    description: The path of a release archive to install instead of downloading one.
    default: ""
  sha256:
    description: The archive's checksum. By default it is read from the SHA256SUMS beside the archive.
    default: ""

outputs:
  roots:
    description: The roots that need a plan, as a JSON array. Empty if impact did not run.
    value: ${{ steps.impact.outputs.roots }}
  deployments:
    description: The deployments that need a plan, as a JSON array in the order of applying. Empty if impact did not run.
    value: ${{ steps.impact.outputs.deployments }}
  impact-report:
    description: The path of impact's report in Markdown. Empty if impact did not run.
    value: ${{ steps.impact.outputs.report }}

# Inputs reach the scripts through the environment only, so that none can be read as shell code.
# Each command has a step of its own and runs even after another has failed.
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
      env:
        INPUT_GET: ${{ inputs.get }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_IMPACT: ${{ inputs.impact }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_FAIL_ON_GAPS: ${{ inputs.fail-on-gaps }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_DOWNLOAD_URL: ${{ inputs.download-url }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: get
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.get == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/get.sh"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ENGINE: ${{ inputs.engine }}

    - id: check
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.check == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/check.sh"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_FAIL_ON: ${{ inputs.check-fail-on }}
        INPUT_FAIL_ON_GAPS: ${{ inputs.fail-on-gaps }}

    - id: impact
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.impact == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/impact.sh"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_FAIL_ON: ${{ inputs.impact-fail-on }}
        INPUT_FAIL_ON_GAPS: ${{ inputs.fail-on-gaps }}
        INPUT_GET: ${{ inputs.get }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_SINCE: ${{ inputs.since }}
        MERGE_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}

    - id: comment
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.comment == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/comment.sh"
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        SUBJECT: ${{ inputs.working-directory }} ${{ inputs.paths }}
        NUMBER: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.impact.outputs.report }}
        ROOTS: ${{ steps.impact.outputs.roots }}
