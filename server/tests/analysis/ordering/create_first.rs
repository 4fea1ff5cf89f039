use hcl_deps_config::Code;
use hcl_deps_views::{explain, hints};

use super::{analyse, file, findings, hover_on, reported, short, titles};

const CODE: Code = Code::CreateBeforeDestroyInherited;
const FLAG: &str = "lifecycle { create_before_destroy = true }";

#[test]
fn the_flag_spreads_upstream_through_everything() {
    let shapes = [
        ("input = @a.id", ""),
        ("depends_on = [@a]", ""),
        ("input = local.x", "locals { x = @a.id }"),
        ("input = data.t.x.id", "data t x { name = @a.id }"),
        ("depends_on = [@empty]", "res empty { count = 0; input = @a.id }"),
        ("provider = terraform.x", "provider terraform { alias = \"x\"; host = @a.id }"),
        (
            "input = module.m.out",
            "module m { source = \"./m\"; in = @a.id }\n#- m/main.tf\nvariable in {}\noutput out { value = var.in }",
        ),
    ];
    for (link, between) in shapes {
        let analysis = analyse(&format!(
            "res a {{}}\nres c {{ {link}; {FLAG} }}\nres later {{ input = @c.id }}\n{between}"
        ));
        assert_eq!(reported(&analysis, CODE), "hint @a", "{link}");
    }
}

#[test]
fn an_empty_declarer_still_spreads_it_and_an_overridden_one_does_not() {
    let empty = format!("res a {{}}\nres c {{ count = 0; input = @a.id; {FLAG} }}");
    assert_eq!(reported(&analyse(&empty), CODE), "hint @a");
    let overridden =
        format!("{empty}\n#- override.tf\nres c {{ {} }}", FLAG.replace("true", "false"));
    assert_eq!(reported(&analyse(&overridden), CODE), "");
}

#[test]
fn an_explicit_false_is_a_warning_at_that_line() {
    let refusal = FLAG.replace("true", "false");
    let analysis = analyse(&format!("res a {{ {refusal} }}\nres c {{ input = @a.id; {FLAG} }}"));
    assert_eq!(reported(&analysis, CODE), "warning @a");
    let finding = &findings(&analysis, CODE)[0];
    assert_eq!(analysis.project.text(finding.at), "create_before_destroy = false");
    assert_eq!(analysis.project.text(finding.related[0].at), "create_before_destroy = true");
}

#[test]
fn the_hint_names_the_nearest_declarer_and_the_calls() {
    let analysis = analyse(&format!(
        "module one {{ source = \"./m\" }}\nmodule two {{ source = \"./m\" }}
        res near {{ input = module.one.id; {FLAG} }}\nres far {{ input = @near.id; {FLAG} }}
        #- m/main.tf\nres a {{}}\noutput id {{ value = @a.id }}"
    ));
    let labels = |name| {
        let hints = hints::hints(&analysis, file(&analysis, name));
        hints.iter().map(|hint| short(&hint.label)).collect::<Vec<_>>()
    };
    assert_eq!(
        labels("m/main.tf"),
        ["create_before_destroy: inherited from @near (in module.one)"]
    );
    assert_eq!(labels("main.tf"), [""; 0]);
    assert!(hover_on(&analysis, "create_before").starts_with("@far sets create_before_destroy"));
}

#[test]
fn explain_gives_the_create_and_destroy_order() {
    let analysis = analyse(&format!(
        "res a {{}}\nres empty {{ count = 0; input = @a.id }}\nres b {{ input = @empty; {FLAG} }}
        locals {{ b = @b.id }}\nres c {{ input = local.b }}"
    ));
    let root = &analysis.roots[0];
    let of = |address| titles(&explain::explain(root, root.graph.at_address(address).unwrap()));
    let (b, c) = (of("terraform_data.b"), of("terraform_data.c"));
    assert!(b.contains("@b is created after, and destroyed before, @a\n"), "{b}");
    assert!(b.contains("@b is created before, and destroyed after, @c\n"), "{b}");
    assert!(b.contains("a replacement is created before the old one is destroyed"), "{b}");
    assert!(c.contains("When @c is replaced or removed, it is destroyed first"), "{c}");
}
