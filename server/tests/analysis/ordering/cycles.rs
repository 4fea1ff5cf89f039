use hcl_deps_config::Code;

use super::{analyse, findings, short};

const SITE: &str = "#- site/main.tf
    variable peer { default = null }
    res network {}
    res route { input = var.peer }
    output id { value = @network.id }";

fn cycles(terse: &str) -> Vec<String> {
    let path = |message: &str| short(message.split_once(": ").unwrap().1);
    findings(&analyse(terse), Code::DependencyCycle).iter().map(|f| path(&f.message)).collect()
}

fn two_sites(east: &str, west: &str) -> String {
    format!(
        "module east {{ source = \"./site\"; {east} }}\nmodule west {{ source = \"./site\"; {west} }}\n{SITE}"
    )
}

#[test]
fn easily_missed_cycles_are_found() {
    let shapes = [
        "locals { x = { name = 1, id = @a.id } }\nres a { input = local.x.name }".to_owned(),
        "res a { input = true ? 1 : @b.id }\nres b { input = @a.id }".to_owned(),
        "res a { count = 0; input = @b.id }\nres b { depends_on = [@a] }".to_owned(),
        "provider aws { region = aws_vpc.a.id }\nresource aws_vpc a {}".to_owned(),
        "variable v { validation { condition = var.v != @a.id } }\nres a { input = var.v }"
            .to_owned(),
        two_sites("peer = module.west.id", "depends_on = [module.east]"),
        two_sites("peer = module.west", "peer = module.east"),
        two_sites(
            "count = 1; peer = module.west[*].id",
            "count = 1; peer = module.east[count.index].id",
        ),
    ];
    for shape in shapes {
        assert_eq!(cycles(&shape).len(), 1, "{shape}");
    }
}

#[test]
fn look_alikes_are_no_cycles() {
    let shapes = [
        two_sites("peer = module.west.id", "peer = module.east.id"),
        two_sites("count = 1; peer = module.west[0].id", "count = 1; peer = module.east[0].id"),
        two_sites("peer = module.west.id", "depends_on = [module.east.id]"),
        "res a { depends_on = [@a]; provisioner local-exec { command = @a.id } }".to_owned(),
    ];
    for shape in shapes {
        assert_eq!(cycles(&shape), [""; 0], "{shape}");
    }
}

#[test]
fn each_component_gives_its_shortest_cycle() {
    let found = cycles(
        "res a { input = @b.id }
        res b { input = @c.id }
        res c { input = @d.id }
        res d { input = [@a.id, @e.id] }
        res e { input = @d.id }
        res x { input = [@a.id, @y.id] }
        res y { input = @x.id }
        res outside { input = @x.id }",
    );
    assert_eq!(found, ["@d -> @e -> @d", "@x -> @y -> @x"]);
}

#[test]
fn the_path_starts_at_a_depends_on_and_has_every_location() {
    let analysis =
        analyse("res a { input = local.b }\nlocals { b = @b.id }\nres b { depends_on = [@a] }");
    let finding = &findings(&analysis, Code::DependencyCycle)[0];
    let spans = std::iter::once(finding.at).chain(finding.related.iter().map(|note| note.at));
    let texts: Vec<_> = spans.map(|span| short(analysis.project.text(span))).collect();
    assert_eq!(texts, ["@a", "local.b", "@b.id"]);
}

#[test]
fn a_long_ring_is_one_finding_and_needs_no_deep_stack() {
    const LENGTH: usize = 10_000;
    let links: String =
        (0..LENGTH).map(|at| format!("x{at} = local.x{}\n", (at + 1) % LENGTH)).collect();
    let analysis = analyse(&format!("locals {{\n{links}}}"));
    let found = findings(&analysis, Code::DependencyCycle);
    assert_eq!((found.len(), found[0].related.len()), (1, LENGTH - 1));
    assert!(found[0].message.ends_with("9994 more -> local.x0"), "{}", found[0].message);
}
