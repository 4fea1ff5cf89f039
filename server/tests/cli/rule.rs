use hcl_deps_config::Code;

use crate::harness::Sandbox;

#[test]
fn a_page_is_printed_as_docs_holds_it() {
    let run = Sandbox::new("").run("rule dependency-cycle").exits(0);
    assert_eq!(run.stdout, include_str!("../../../docs/rules/dependency-cycle.md"));
}

#[test]
fn without_a_code_every_rule_is_listed() {
    let sandbox = Sandbox::new("");
    let run = sandbox.run("rule").exits(0);
    Code::ALL.iter().fold(run, |run, code| run.prints(code.as_str()).prints(code.summary()));
    assert_eq!(sandbox.run("rule --format json").json()[0]["code"], "deferred-read");
}

#[test]
fn an_unknown_code_is_a_wrong_call() {
    Sandbox::new("").run("rule cycle").exits(2).complains("`cycle` is not a rule");
}
