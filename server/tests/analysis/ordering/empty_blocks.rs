use hcl_deps_check::Analysis;
use hcl_deps_config::{Code, Engine};
use hcl_deps_fix::Safety;

use super::{analyse, analyse_set_up, findings, fixed, hover_on, main_text, reported, short};

const CODE: Code = Code::OrderLostThroughEmptyBlock;
const ENGINES: [&str; 7] = ["1.5.7", "1.7.5", "1.8.5", "1.9.8", "1.10.3", "1.15.5", "tofu"];

/// `OFF` switches a block by `var.on`.
const MODULES: &str = r#"
    #- plain/main.tf
    res r {}
    #- out/main.tf
    res r {}
    output o { value = 1 }
    #- nested/main.tf
    module n { source = "../out" }
    #- validated/main.tf
    variable in { default = 1; validation { condition = var.in != "" } }
    res r { input = var.in }
    #- hollow/main.tf
    variable in { default = null }
    res r { count = 0; input = var.in }
    #- uses/main.tf
    variable in {}
    res r { input = var.in }
    output o { value = 1 }
    #- exports/main.tf
    variable in {}
    res r { input = var.in }
    output o { value = @r.id }
    #- passes/main.tf
    variable in {}
    output o { value = var.in }"#;

fn on(engine: &str, terse: &str) -> Analysis {
    let terse = format!("res a {{}}\n{terse}{MODULES}").replace("OFF", "count = var.on ? 1 : 0");
    analyse_set_up(&terse, |setup| match engine {
        "tofu" => setup.engine = Engine::Tofu,
        version => setup.engine_version = version.parse().ok(),
    })
}

fn call(source: &str, arguments: &str) -> String {
    format!("module b {{ source = \"./{source}\"; {arguments} }}")
}

/// Each row was observed with real applies: `-` where C started before A was done.
#[test]
fn shapes_are_reported_on_exactly_the_engines_that_lose_them() {
    let resource = |arguments: &str| (format!("res b {{ {arguments} }}"), "@b");
    let module = |source, arguments| (call(source, arguments), "module.b");
    let both = format!(
        "res b {{ OFF; depends_on = [module.b] }}\n{}",
        call("plain", "OFF; depends_on = [@a]")
    );
    let rows = [
        (resource("OFF; depends_on = [@a]"), "-++++++"),
        (resource("OFF; input = @a.id"), "-++++++"),
        (resource("count = 0; depends_on = [@a]"), "-++++++"),
        (resource("count = @a.input == var.on ? 1 : 0"), "+++++++"),
        ((both, "@b"), "--++++-"),
        (module("plain", "OFF; depends_on = [@a]"), "--++++-"),
        (module("nested", "OFF; depends_on = [@a]"), "--++++-"),
        (module("hollow", "depends_on = [@a]"), "--++++-"),
        (module("validated", "OFF; depends_on = [@a]"), "--+++++"),
        (module("out", "OFF; depends_on = [@a]"), "+++++++"),
        (module("uses", "OFF; in = @a.id"), "----++-"),
        (module("hollow", "in = @a.id"), "----++-"),
        (module("validated", "OFF; in = @a.id"), "----+++"),
        (module("exports", "OFF; in = @a.id"), "-++++++"),
        (module("passes", "OFF; in = @a.id"), "+++++++"),
    ];
    for ((middle, entry), observed) in rows {
        for dependent in ["res c {", "module c { source = \"./plain\";"] {
            let verdict = |engine| {
                let analysis =
                    on(engine, &format!("{middle}\n{dependent} depends_on = [{entry}] }}"));
                let (fixes, after) = fixed(&analysis, CODE);
                let is_repaired =
                    main_text(&after).contains(&format!("depends_on = [{entry}, @a]"));
                assert_eq!(fixes.len(), usize::from(is_repaired), "{middle} on {engine}");
                if is_repaired { '-' } else { '+' }
            };
            assert_eq!(ENGINES.map(verdict).iter().collect::<String>(), observed, "{middle}");
        }
    }
}

#[test]
fn a_read_that_waits_only_for_an_empty_resource_is_lost_on_every_engine() {
    for engine in ENGINES {
        let analysis =
            on(engine, "res b { OFF; depends_on = [@a] }\ndata t c { depends_on = [@b] }");
        assert_eq!(reported(&analysis, CODE), "warning data.t.c");
        let (fixes, after) = fixed(&analysis, CODE);
        assert_eq!(fixes[0].safety, Safety::Safe);
        assert!(main_text(&after).contains("depends_on = [@b, @a]"));
    }
}

#[test]
fn the_fix_is_unsafe_where_the_deferred_read_can_replace_something() {
    let shape = "res b { OFF; depends_on = [@a] }
        data t c { depends_on = [@b] }
        res d { triggers_replace = data.t.c.id }";
    assert_eq!(fixed(&on("1.15.5", shape), CODE).0[0].safety, Safety::Unsafe);
}

#[test]
fn a_read_that_something_else_defers_keeps_the_order() {
    let middle = "res b { OFF; depends_on = [@a] }\nres x {}\nlocals { x = @x.id }";
    let shapes = [
        format!("{middle}\ndata t c {{ depends_on = [@b, @x] }}"),
        format!("{middle}\ndata t c {{ name = local.x; depends_on = [@b] }}"),
        format!(
            "{}\ndata t c {{ depends_on = [module.b] }}",
            call("plain", "OFF; depends_on = [@a]")
        ),
    ];
    for shape in shapes {
        assert_eq!(reported(&on("1.15.5", &shape), CODE), "", "{shape}");
        assert_eq!(reported(&on("1.5.7", &shape), CODE), "warning data.t.c", "{shape}");
    }
}

#[test]
fn nothing_is_reported_while_some_path_holds_or_the_ends_go_with_the_middle() {
    let middle = "res b { OFF; depends_on = [@a] }";
    let shapes = [
        format!("{middle}\nres c {{ depends_on = [@a, @b] }}"),
        format!("{middle}\nres c {{ input = @a.id; depends_on = [@b] }}"),
        format!("{middle}\nres x {{ input = @a.id }}\nres c {{ depends_on = [@b, @x] }}"),
        format!("{middle}\nres c {{ OFF; depends_on = [@b] }}"),
        format!("{middle}\nlocals {{ n = var.on ? 1 : 0 }}\nres c {{ count = local.n; depends_on = [@b] }}"),
        format!("{middle}\nres x {{ count = var.on ? 0 : 1; input = @a.id }}\nres c {{ depends_on = [@b, @x] }}"),
        "res x { OFF }\nres b { OFF; depends_on = [@x] }\nres c { depends_on = [@b] }".to_owned(),
        "res b { count = 2; depends_on = [@a] }\nres c { depends_on = [@b] }".to_owned(),
        "res b { OFF; input = @a.id }\nres c { input = @b[*].id }".to_owned(),
        "module b { source = \"a/b/c\"; OFF; depends_on = [@a] }\nres c { depends_on = [module.b] }".to_owned(),
    ];
    for shape in shapes {
        assert_eq!(reported(&on("1.5.7", &shape), CODE), "", "{shape}");
    }
}

#[test]
fn the_fix_names_what_the_empty_block_named() {
    let x = "module x { source = \"./exports\"; in = 1 }";
    let shapes = [
        ("res b { OFF; depends_on = [module.x] }", "[@b, module.x]"),
        ("res b { OFF; input = module.x.o }", "[@b, module.x.o]"),
        ("locals { id = @a.id }\nres b { OFF; input = local.id }", "[@b, @a]"),
        ("res b { OFF; depends_on = [@b2] }\nres b2 { OFF; depends_on = [@a] }", "[@b, @a]"),
        (
            "res b { OFF; depends_on = [@b2] }\nres b2 { for_each = var.keys; input = @a.id }",
            "[@b, @b2, @a]",
        ),
        (
            "res b { count = var.on && var.other ? 1 : 0; depends_on = [@x] }\nres x { OFF }",
            "[@b, @x]",
        ),
    ];
    for (middle, entries) in shapes {
        let (_, after) =
            fixed(&on("1.5.7", &format!("{x}\n{middle}\nres c {{ depends_on = [@b] }}")), CODE);
        assert!(main_text(&after).contains(entries), "{}", main_text(&after));
    }
}

#[test]
fn a_reference_counts_when_the_empty_block_spells_out_an_order() {
    let analysis = on("1.5.7", "res b { OFF; depends_on = [@a] }\nres c { input = @b[*].id }");
    assert_eq!(main_text(&fixed(&analysis, CODE).1).matches("depends_on = [@a]").count(), 2);
    assert_eq!(reported(&analysis, CODE), "warning @c");
}

const CHAIN: &str = "res b { count = 0; depends_on = [@a] }\nres c { depends_on = [@b] }";

#[test]
fn old_rows_need_a_constraint_that_excludes_the_fixed_releases() {
    for (constraint, is_lost) in
        [("~> 1.5.0", true), ("< 1.6", true), ("~> 1.5", false), ("<= 1.6", false)]
    {
        let required = format!("terraform {{ required_version = \"{constraint}\" }}");
        let found = findings(&analyse(&format!("{required}\nres a {{}}\n{CHAIN}")), CODE);
        assert_eq!(found.len(), usize::from(is_lost), "{constraint}");
        let help = found.first().and_then(|finding| finding.help.as_deref());
        assert!(help.is_none_or(
            |help| short(help) == "use Terraform 1.6.0 or later, or add @a to depends_on"
        ));
    }
}

#[test]
fn the_hover_answers_for_the_engine_in_use() {
    let yes = "Yes: @c still waits for @a while @b has no instances, on";
    let answer = |engine| hover_on(&on(engine, CHAIN), "@b");
    assert_eq!(answer("1.15.5"), format!("{yes} Terraform 1.15.5"));
    assert_eq!(answer("tofu"), format!("{yes} OpenTofu"));
    assert_eq!(
        answer("unknown"),
        format!(
            "{yes} Terraform 1.6.0 and later; older releases, which nothing here rules out, do not"
        )
    );
    assert_eq!(
        answer("1.5.7"),
        "No: on Terraform 1.5.7, @c does not wait for @a while @b has no instances; it does from 1.6.0"
    );
}

#[test]
fn the_hover_covers_modules_reads_and_repaired_chains() {
    let dependent = "res c { depends_on = [module.b] }";
    let module = format!("{}\n{dependent}", call("plain", "OFF; depends_on = [@a]"));
    assert!(hover_on(&on("tofu", &module), "module.b").starts_with("No: on OpenTofu"));
    assert!(hover_on(&on("1.8.5", &module), "module.b").starts_with("Yes"));
    let remote = module.replace("./plain", "a/b/c");
    assert!(hover_on(&on("tofu", &remote), "module.b").starts_with("Unknown"));
    assert!(hover_on(&on("1.15.5", &remote), "module.b").starts_with("Yes"));
    let read = CHAIN.replace("res c", "data t c");
    assert!(
        hover_on(&on("1.15.5", &read), "@b").starts_with("No: data.t.c is read during the plan")
    );
    assert!(hover_on(&on("1.5.7", &CHAIN.replace("[@b]", "[@a, @b]")), "@b").starts_with("Yes"));
    assert_eq!(hover_on(&on("1.15.5", &CHAIN.replace("count = 0", "count = 1")), "@b"), "");
}
