use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_config::model::Kind;
use hcl_deps_fix::Safety;

use super::{analyse, fixed, main_text, reported};

const CODE: Code = Code::RedundantDependsOn;
const AROUND: &str = r#"
    res a {}
    res many { count = 2 }
    res via { input = @a.id }
    data t lookup { name = @a.id }
    locals { id = @a.id; again = local.id; first = @many[0].id }
    module pass { source = "./m"; in = @a.id }
    module several { source = "./m"; count = 2 }
    module remote { source = "a/b/c"; in = @a.id }
    #- m/main.tf
    variable in { default = null }
    res inner { input = var.in }
    output same { value = var.in }
    output id { value = @inner.id }"#;

/// What each block waits for, as the graph and as a read.
fn order(analysis: &Analysis) -> Vec<String> {
    let root = &analysis.roots[0];
    let graph = &root.graph;
    let waits = |node| (graph.kind(node) == Kind::Data).then(|| root.waits.waits_for(graph, node));
    graph
        .nodes()
        .map(|node| format!("{} {:?}", graph.with_ancestors([node]), waits(node)))
        .collect()
}

#[test]
fn removing_a_redundant_entry_changes_no_order_and_no_wait() {
    let shapes = [
        "res c { input = @a.id; depends_on = [@a] }",
        "res c { input = @a.id; depends_on = [\"@a\"] }",
        "res c { input = local.again; depends_on = [@a] }",
        "res c { input = module.pass.same; depends_on = [@a] }",
        "res c { input = @many[*].id; depends_on = [@many] }",
        "res c { input = @many[var.on].id; depends_on = [@many] }",
        "res c { count = length(@many); depends_on = [@many] }",
        "res c { input = module.several[*].id; depends_on = [module.several] }",
        "res c { input = module.pass.id; depends_on = [module.pass.id] }",
        "res c { input = data.t.lookup.id; depends_on = [data.t.lookup] }",
        "res c { depends_on = [@a]; provisioner local-exec { command = @a.id } }",
        "res c { depends_on = [@a]; lifecycle { replace_triggered_by = [@a] } }",
        "data t c { name = @a.id; depends_on = [@a] }",
    ];
    for shape in shapes {
        let before = analyse(&format!("{shape}{AROUND}"));
        let (fixes, after) = fixed(&before, CODE);
        assert_eq!(
            fixes.iter().map(|fix| fix.safety).collect::<Vec<_>>(),
            [Safety::Safe],
            "{shape}"
        );
        assert!(!main_text(&after).contains("depends_on"), "{shape}");
        assert_eq!(order(&before), order(&after), "{shape}");
    }
}

#[test]
fn look_alikes_are_left_alone() {
    let shapes = [
        "res c { input = @many[0].id; depends_on = [@many] }",
        "res c { input = local.first; depends_on = [@many] }",
        "res c { input = module.pass.id; depends_on = [module.pass] }",
        "res c { input = module.several[0].id; depends_on = [module.several] }",
        "res c { input = module.several[0]; depends_on = [module.several] }",
        "res c { input = @via.id; depends_on = [@a] }",
        "res c { input = module.pass.id; depends_on = [@a] }",
        "res c { input = data.t.lookup.id; depends_on = [@a] }",
        "res c { depends_on = [@a, @via] }",
        "res c { depends_on = [@a, local.id] }",
        "res c { input = module.remote.x; depends_on = [module.remote.y] }",
        "res c { input = module.remote; depends_on = [@a] }",
        "data t c { name = local.id; depends_on = [@a] }",
        "data t c { name = @many[0].id; depends_on = [@many] }",
        "data t c { name = local.id; depends_on = [local.id] }",
        "data t c { name = module.several[*].id; depends_on = [module.several] }",
        "module c { source = \"./m\"; in = @a.id; depends_on = [@a] }",
    ];
    for shape in shapes {
        assert_eq!(reported(&analyse(&format!("{shape}{AROUND}")), CODE), "", "{shape}");
    }
}

#[test]
fn a_path_through_one_caller_does_not_count() {
    let analysis = analyse(
        "module m { source = \"./m\"; in = module.m.id }
        #- m/main.tf
        variable in {}
        res a {}
        output id { value = @a.id }
        res c { input = var.in; depends_on = [@a] }",
    );
    assert_eq!(reported(&analysis, CODE), "");
}

#[test]
fn the_other_entries_stay() {
    let shape = "res c { input = [@a.id, @many]; depends_on = [@a, @via, @many] }";
    let (_, after) = fixed(&analyse(&format!("{shape}{AROUND}")), CODE);
    assert!(main_text(&after).contains("depends_on = [@via]\n"), "{}", main_text(&after));
}
