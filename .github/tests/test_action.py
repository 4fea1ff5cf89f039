"""Runs the action on a real archive, with local git repositories and a server on 127.0.0.1."""

import functools
import hashlib
import http.server
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from runner import REPOSITORY, run_action

ARCHIVE = Path(os.environ["HCL_DEPS_ARCHIVE"]).resolve()
_, _, VERSION, MACHINE, *_ = ARCHIVE.name.split("-")
ONLY_INSTALL = {"get": "false", "check": "false", "impact": "false"}
GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    environment = {"PATH": os.environ["PATH"]} | GIT_SETTINGS
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, stderr=subprocess.PIPE)


def commit(folder):
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=change")
    return git(folder, "rev-parse", "HEAD").strip()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class CommentHandler(QuietHandler):
    """The part of GitHub's API that is about the comments of a pull request."""

    def __init__(self, comments, *arguments):
        self.comments = comments
        super().__init__(*arguments)

    def answer(self):
        if self.headers["Authorization"] != "Bearer secret" or self.path == "/user":
            return self.send_error(403)
        number = int(re.search(r"\d+(?=(/comments)?$)", self.path)[0])
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        if self.command == "POST":
            self.comments.append({"id": len(self.comments), "user": {"type": "Bot"}} | sent)
        elif self.command == "PATCH":
            self.comments[number] |= sent
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.comments[(number - 1) * 100 : number * 100]).encode())

    do_GET = do_POST = do_PATCH = answer


class ActionTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp(prefix="action test "))
        self.addCleanup(shutil.rmtree, self.scratch)
        self.workspace = self.scratch / "workspace"
        self.workspace.mkdir()
        self.release = self.scratch / f"site/owner/repository/releases/download/v{VERSION}"
        self.release.mkdir(parents=True)
        self.archive = Path(shutil.copy(ARCHIVE, self.release))
        subprocess.run(["bash", REPOSITORY / ".github/release/checksums.sh", self.release], check=True)
        self.github = {"action_repository": "owner/repository"}
        passed_on = ("PATH", "TF_CLI_CONFIG_FILE", "CHECKPOINT_DISABLE")
        self.environment = {name: os.environ[name] for name in passed_on} | GIT_SETTINGS | {
            "HOME": self.scratch,
            "RUNNER_OS": "macOS" if "apple" in ARCHIVE.name else "Linux",
            "RUNNER_ARCH": {"x86_64": "X64", "aarch64": "ARM64"}[MACHINE],
        }

    def run_with(self, inputs):
        return run_action(self.workspace, self.scratch, inputs, self.github, self.environment)

    def serve(self, handler):
        server = http.server.HTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def assert_statuses(self, run, **expected):
        self.assertEqual(run.statuses, expected, "\n".join(run.logs.values()))

    def assert_command(self, run, step, start, words=""):
        matches = [line for line in run.commands(step) if line.startswith(start) and words in line]
        self.assertTrue(matches, run.logs[step])


class Installing(ActionTest):
    def setUp(self):
        super().setUp()
        self.url = self.serve(functools.partial(QuietHandler, directory=self.scratch / "site"))
        self.environment["GITHUB_SERVER_URL"] = self.url

    def assert_installs(self, inputs):
        run = self.run_with(ONLY_INSTALL | inputs)
        self.assert_statuses(run, install=0)
        binary = Path(*run.added_to_path, "hcl-deps")
        self.assertEqual(subprocess.check_output([binary, "--version"], text=True), f"hcl-deps {VERSION}\n")

    def assert_refuses(self, inputs, words):
        run = self.run_with(inputs)
        self.assert_statuses(run, install=2)
        self.assert_command(run, "install", "::error", words)
        self.assertEqual(run.added_to_path, [])
        return run

    def test_the_release_of_the_action_is_downloaded(self):
        self.assert_installs({})

    def test_a_mirror_needs_no_repository(self):
        self.github = {}
        self.assert_refuses({}, "Give the input archive or download-url")
        self.release.rename(self.scratch / "site/mirror")
        self.assert_installs({"download-url": f"{self.url}/mirror/", "version": f"v{VERSION}"})

    def test_a_damaged_download_is_not_unpacked(self):
        with self.archive.open("ab") as archive:
            archive.write(b"\0")
        self.assert_refuses({}, "The checksum of")
        self.assertEqual(list(self.scratch.glob("hcl-deps.*/hcl-deps")), [])

    def test_a_local_archive_needs_a_checksum(self):
        local = {"archive": self.archive}
        digest = hashlib.sha256(ARCHIVE.read_bytes()).hexdigest()
        self.assert_refuses(local | {"sha256": "0" * 64}, "The checksum of")
        (self.release / "SHA256SUMS").write_text(f"{digest}  another.tar.gz\n")
        self.assert_refuses(local, "SHA256SUMS does not list")
        (self.release / "SHA256SUMS").write_bytes(f"{digest} *{ARCHIVE.name}\r\n".encode())
        self.assert_installs(local)
        (self.release / "SHA256SUMS").unlink()
        self.assert_refuses(local, "Nothing verifies")
        self.assert_installs(local | {"sha256": digest.upper()})

    def test_a_mistake_in_the_inputs_is_named(self):
        self.assert_refuses({"version": "99.0.0"}, "Cannot download hcl-deps-99.0.0-")
        self.assert_refuses({"version": "latest"}, "must be like 1.2.3")
        self.assert_refuses({"archive": "missing.tar.gz"}, "missing.tar.gz does not exist")
        run = self.assert_refuses({"check": "100%\n::notice::yes"}, "not '100%25%0A::notice::yes'")
        self.assertEqual(len(run.commands("install")), 1)
        self.environment["RUNNER_ARCH"] = "ARM"
        self.assert_refuses({}, "There is no release for")

    def test_each_platform_asks_for_an_archive_that_the_workflow_builds(self):
        query = ["yq", "-o=json", ".jobs.build.strategy.matrix.include", ".github/workflows/release.yml"]
        for build in json.loads(subprocess.check_output(query, cwd=REPOSITORY)):
            system, architecture = build["platform"].split("-")
            self.environment["RUNNER_OS"] = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}[system]
            self.environment["RUNNER_ARCH"] = architecture.upper()
            self.assert_refuses({"version": "99.0.0"}, f"hcl-deps-99.0.0-{build['target']}.tar.gz")


class Analysing(ActionTest):
    def run_with(self, inputs):
        return super().run_with({"archive": self.archive} | inputs)

    def check_out_pull_request(self, *fetch_flags, sparse=None):
        """A shallow checkout of the merge commit, whose change tags the example's subnet."""
        origin = self.scratch / "origin"
        shutil.copytree(REPOSITORY / "examples/vpc-endpoint", origin / "app")
        commit(origin)
        git(origin, "checkout", "--detach")
        network = origin / "app/network/main.tf"
        network.write_text(network.read_text().replace('Tier = "private"', 'Tier = "private", Team = "a"'))
        change = commit(origin)
        git(origin, "checkout", "main")
        (origin / "other").mkdir()
        (origin / "other/main.tf").write_text('resource "terraform_data" "later" {}\n')
        base = commit(origin)
        git(origin, "checkout", "--detach")
        git(origin, "merge", "--no-edit", change)
        git(origin, "update-ref", "refs/pull/1/merge", "HEAD")
        git(origin, "checkout", "main")

        git(self.workspace, "init")
        git(self.workspace, "remote", "add", "origin", origin.as_uri())
        for setting in ["uploadpack.allowFilter", "uploadpack.allowAnySHA1InWant"]:
            git(origin, "config", setting, "true")
        if sparse:
            git(self.workspace, "sparse-checkout", "set", sparse)
        git(self.workspace, "fetch", "--depth=1", *fetch_flags, "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge")
        git(self.workspace, "checkout", "--detach", "refs/remotes/pull/1/merge")
        self.environment["GITHUB_BASE_REF"] = "main"
        return base

    def call_example_from_git(self):
        module = self.scratch / "module"
        shutil.copytree(REPOSITORY / "examples/vpc-endpoint", module)
        commit(module)
        (self.workspace / "main.tf").write_text(f'module "app" {{\n  source = "git::{module.as_uri()}"\n}}\n')
        return module

    def test_a_pull_request_gets_the_findings_of_both_commands(self):
        self.check_out_pull_request()
        run = self.run_with({})
        self.assert_statuses(run, install=0, get=0, check=1, impact=1)
        self.assert_command(run, "check", "::warning file=app/main.tf,line=28,")
        self.assert_command(run, "impact", "::error file=app/network/main.tf,line=20,")
        self.assertIn("\n    app/main.tf:28:3: warning[deferred-read]", run.summary)
        report = Path(run.outputs["impact-report"]).read_text(encoding="utf-8")
        self.assertIn("2 resources will be replaced", report)
        self.assertIn(report, run.summary)
        self.assertEqual(json.loads(run.outputs["roots"]), ["app"])

    def assert_blocks_in_a_partial_clone(self, **checkout):
        self.check_out_pull_request("--filter=blob:none", **checkout)
        run = self.run_with({"check": "false"})
        self.assert_statuses(run, install=0, get=0, impact=1)
        self.assertEqual(json.loads(run.outputs["roots"]), ["app"])

    def test_a_blobless_checkout_is_enough(self):
        self.assert_blocks_in_a_partial_clone()

    def test_a_sparse_checkout_lists_a_root_that_it_leaves_out(self):
        self.assert_blocks_in_a_partial_clone(sparse="other")

    def test_the_deployments_come_in_order_with_their_variable_files(self):
        files = {
            "net/main.tf": 'variable "size" {}\noutput "size" { value = var.size }\n',
            "net/dev.tfvars": "size = 1\n",
            "net/prod.tfvars": "size = 2\n",
            "app/main.tf": 'resource "terraform_data" "a" { input = data.terraform_remote_state.net.outputs.size }\n'
            'data "terraform_remote_state" "net" {\n  backend = "local"\n  config = { path = "../net/terraform.tfstate" }\n}\n',
        }
        write(self.workspace, files)
        commit(self.workspace)
        write(self.workspace, {"net/prod.tfvars": "size = 3\n"})
        listed = json.loads(self.run_with({"since": "HEAD"}).outputs["deployments"])
        rows = [[one[key] for key in ("stage", "root", "environment", "var_files")] for one in listed]
        self.assertEqual(rows, [[1, "net", "prod", ["prod.tfvars"]], [2, "app", None, []]])

    def test_an_upgrade_is_compared_and_can_be_accepted(self):
        module = self.scratch / "module"
        for release in ["v1", "v2"]:
            write(module, {"main.tf": f'resource "terraform_data" "a" {{ triggers_replace = "{release}" }}\n'})
            commit(module)
            git(module, "tag", release)
            call = f'module "app" {{\n  source = "git::{module.as_uri()}?ref={release}"\n}}\n'
            write(self.workspace, {"main.tf": call, ".gitignore": ".terraform\n"})
            commit(self.workspace)
        inputs = {"since": git(self.workspace, "rev-parse", "HEAD~").strip(), "check": "false"}
        run = self.run_with(inputs)
        self.assert_statuses(run, install=0, get=0, impact=1)
        trailer = re.search(r"Accept-Harm: \S+", run.summary)[0]
        self.assert_statuses(self.run_with(inputs | {"accept": "module.app\n"}), install=0, get=0, impact=0)
        git(self.workspace, "commit", "--allow-empty", "--message=upgrade", f"--message={trailer}")
        self.assert_statuses(self.run_with(inputs), install=0, get=0, impact=0)

    def test_one_comment_is_kept_and_no_other_is_touched(self):
        self.check_out_pull_request()
        comments = [{"id": id, "user": {"type": "Bot"}, "body": "of another workflow"} for id in range(100)]
        self.environment |= {
            "GITHUB_API_URL": self.serve(functools.partial(CommentHandler, comments)),
            "GITHUB_REPOSITORY": "owner/repository",
            "GITHUB_WORKFLOW": "plan",
            "GITHUB_JOB": "impact",
        }
        self.github["event.pull_request.number"] = "1"
        inputs = {"check": "false", "comment": "true", "token": "secret"}
        self.run_with(inputs)
        self.assertIn("2 resources will be replaced", comments[100]["body"])
        forged = comments[0] = {"id": 0, "user": {"type": "User"}, "body": comments[100]["body"]}
        self.run_with(inputs | {"since": "HEAD"})
        self.assertEqual([one["id"] for one in comments if "replaced" in one["body"]], [forged["id"]])
        self.assertEqual([one["id"] for one in comments if "Nothing changes" in one["body"]], [100])

        refused = self.run_with(inputs | {"token": "of a fork"})
        self.assertEqual((refused.statuses["comment"], len(comments)), (0, 101))
        self.assert_command(refused, "comment", "::warning", "pull-requests: write")

    def run_recipe(self, first_line, query, environment):
        manual = (REPOSITORY / "docs/ci.md").read_text(encoding="utf-8")
        recipe = re.search(rf"(?ms)^```yaml\n({first_line}.*?)^```", manual)[1]
        script = subprocess.check_output(["yq", query], input=recipe, text=True)
        [binary] = self.run_with(ONLY_INSTALL).added_to_path
        environment = self.environment | environment | {"PATH": f"{binary}:{self.environment['PATH']}"}
        return subprocess.run(["bash", "-ec", script], cwd=self.workspace, env=environment, capture_output=True, text=True)

    def test_the_recipe_for_gitlab_blocks_and_leaves_the_reports(self):
        base = self.check_out_pull_request()
        git(self.workspace, "fetch", "--unshallow", "origin", "main")
        run = self.run_recipe("hcl-deps:", '.["hcl-deps"].script[]', {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertIn("warning[deferred-read]", run.stdout)
        self.assertEqual(json.loads((self.workspace / "hcl-deps/roots.json").read_text()), ["app"])

    def test_the_recipe_for_atlantis_stops_on_a_surprise(self):
        text = 'resource "terraform_data" "a" { triggers_replace = 1 }\nresource "terraform_data" "b" { triggers_replace = terraform_data.a.id }\n'
        terraform = functools.partial(subprocess.check_output, cwd=self.workspace, env=self.environment, text=True)
        write(self.workspace, {"main.tf": text})
        terraform(["terraform", "apply", "-auto-approve"])
        write(self.workspace, {"main.tf": text.replace("= 1", "= 2")})
        terraform(["terraform", "plan", "-out=saved.plan"])
        write(self.scratch, {"plan.json": terraform(["terraform", "show", "-json", "saved.plan"])})
        query = '.workflows.default.plan.steps[] | select(tag == "!!map") | .run'
        run = self.run_recipe("workflows:", query, {"SHOWFILE": self.scratch / "plan.json"})
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertIn("terraform_data.b will be replaced", run.stdout)

    def test_a_merge_queue_is_compared_with_its_base_and_the_levels_decide_the_status(self):
        self.github["event.merge_group.base_sha"] = self.check_out_pull_request()
        self.environment["GITHUB_BASE_REF"] = ""
        self.workspace = self.scratch
        levels = {"check-fail-on": "error", "impact-fail-on": "never"}
        run = self.run_with(levels | {"working-directory": "workspace"})
        self.assert_statuses(run, install=0, get=0, check=0, impact=0)
        self.assert_command(run, "impact", "::error file=app/network/main.tf,line=20,")

    def test_a_shallow_checkout_that_cannot_be_deepened_says_what_to_do(self):
        self.check_out_pull_request()
        shutil.rmtree(self.scratch / "origin")
        run = self.run_with({"check": "false"})
        self.assert_statuses(run, install=0, get=0, impact=2)
        self.assert_command(run, "impact", "::error", "fetch-depth: 0")
        self.assertIn("fetch-depth: 0", run.summary)
        self.assertEqual(run.outputs["roots"], "")

    def test_paths_are_taken_as_they_are_written(self):
        names = ["--all", "a $(touch ran) *"]
        for name in [*names, "left-out"]:
            shutil.copytree(REPOSITORY / "examples/vpc-endpoint", self.workspace / name)
        run = self.run_with({"paths": "\r\n\n".join(names) + "\n"})
        self.assert_statuses(run, install=0, get=0, check=1, impact=0)
        self.assertIn("Checked 2 roots", run.summary)
        self.assertFalse((self.workspace / "ran").exists())
        self.assert_command(run, "impact", "::notice", "this is no pull request")

    def test_a_long_summary_keeps_its_totals(self):
        cycle = "locals {{\n  a{0} = local.b{0}\n  b{0} = local.a{0}\n}}\n"
        (self.workspace / "main.tf").write_text("".join(map(cycle.format, range(450))))
        run = self.run_with({"get": "false", "impact": "false"})
        self.assertRegex(run.summary, r"(?s)lines are left out.*450 errors")
        self.assertLess(run.summary.count("\n"), 420)

    def test_a_download_shows_what_the_gap_hid(self):
        self.call_example_from_git()
        commit(self.workspace)
        self.assert_statuses(self.run_with({"get": "false"}), install=0, check=0, impact=0)
        strict = self.run_with({"get": "false", "fail-on-gaps": "true", "impact": "false"})
        self.assert_statuses(strict, install=0, check=1)
        self.assertTrue(strict.commands("check"), "the step fails without saying why")
        run = self.run_with({"engine": "tofu", "impact": "false"})
        self.assert_statuses(run, install=0, get=0, check=1)
        self.assertIn("warning[deferred-read]", run.summary)

    def test_a_failed_download_fails_its_step_and_hides_no_finding(self):
        shutil.rmtree(self.call_example_from_git())
        shutil.copytree(REPOSITORY / "examples/vpc-endpoint", self.workspace / "app")
        run = self.run_with({"impact": "false"})
        self.assert_statuses(run, install=0, get=2, check=1)
        self.assert_command(run, "get", "::error", "hcl-deps get failed")
        self.assertRegex(run.summary, r"(?s)hcl-deps get failed.*warning\[deferred-read\]")
