use hcl_deps_check::Analysis;
use hcl_deps_views::neighbourhood::{Neighbourhood, subject_at};

use crate::fixture::{analyse, file};

const APP: &str = r#"
module "net" { source = "./net" }
module "app" {
  source     = "./app"
  name       = module.net.name
  depends_on = [module.net]
}
#- net/main.tf
resource "terraform_data" "vpc" {}
output "name" { value = "main" }
#- app/main.tf
variable "name" {}
data "local_file" "vpc" { filename = var.name }
locals { id = data.local_file.vpc.content }
resource "terraform_data" "group" { triggers_replace = local.id }
resource "terraform_data" "rule" { triggers_replace = terraform_data.group.id }
"#;

/// Links as `from -Kind-> to`, with `=` for those of a chain, and blocks as `address Role +hidden`.
struct Drawn {
    links: Vec<String>,
    blocks: Vec<String>,
    has_more: bool,
}

fn draw(analysis: &Analysis, address: &str, limit: usize) -> Drawn {
    let (root, graph) = (&analysis.roots[0], &analysis.roots[0].graph);
    let view = Neighbourhood::new(root, graph.at_address(address).unwrap(), limit, &[]);
    let is_shown = |node| {
        view.blocks.iter().any(|block| block.node == node || graph.is_below(block.node, node))
    };
    assert!(view.links.iter().all(|link| is_shown(link.from) && is_shown(link.to)));
    let links = view.links.iter().map(|link| {
        let line = if link.in_chain { '=' } else { '-' };
        let (from, to) = (graph.address(link.from), graph.address(link.to));
        format!("{from} {line}{:?}{line}> {to}", link.kind)
    });
    let blocks = view.blocks.iter().map(|block| {
        let role = block.part.as_ref().map(|part| format!(" {:?}", part.role));
        let hidden = if block.hidden > 0 { format!(" +{}", block.hidden) } else { String::new() };
        format!("{}{}{hidden}", graph.address(block.node), role.unwrap_or_default())
    });
    let mut links: Vec<String> = links.collect();
    links.sort();
    Drawn { links, blocks: blocks.collect(), has_more: view.has_more }
}

#[test]
fn every_block_of_a_chain_shows_the_whole_of_it() {
    let analysis = analyse(APP);
    let chain = [
        "module.app =DependsOn=> module.net.terraform_data.vpc",
        "module.app.data.local_file.vpc =Defers=> module.app",
        "module.app.terraform_data.group =Replaces=> module.app.data.local_file.vpc",
        "module.app.terraform_data.rule =Replaces=> module.app.terraform_data.group",
    ];
    for focus in [
        "module.net",
        "module.net.terraform_data.vpc",
        "module.app",
        "module.app.data.local_file.vpc",
        "module.app.terraform_data.group",
        "module.app.terraform_data.rule",
    ] {
        assert_eq!(draw(&analysis, focus, 20).links, chain, "around {focus}");
    }
    assert_eq!(
        draw(&analysis, "module.app", 20).blocks,
        [
            "module.app Cause",
            "module.net.terraform_data.vpc Trigger",
            "module.app.data.local_file.vpc Deferred",
            "module.app.terraform_data.group Replaced",
            "module.app.terraform_data.rule Replaced",
        ]
    );
}

#[test]
fn the_worst_chain_is_whole_under_any_limit() {
    let drawn = draw(&analyse(APP), "module.app", 1);
    assert_eq!(drawn.links.len(), 3, "{:?}", drawn.links);
    assert!(drawn.blocks.contains(&"module.app.terraform_data.group Replaced +1".to_owned()));
    assert!(drawn.has_more);
}

#[test]
fn a_failing_plan_is_told_from_a_replacement() {
    let analysis = analyse(
        r#"
resource "terraform_data" "a" {}
data "local_file" "f" { depends_on = [terraform_data.a] }
resource "terraform_data" "b" { count = length(data.local_file.f.content) }
"#,
    );
    assert_eq!(
        draw(&analysis, "terraform_data.b", 20).blocks,
        ["terraform_data.a Trigger", "data.local_file.f Deferred", "terraform_data.b Fails"]
    );
}

const PLUMBED: &str = r#"
module "a" { source = "./m" }
module "b" {
  source = "./m"
  input  = local.passed
}
locals { passed = module.a.id }
#- m/main.tf
variable "input" { default = null }
resource "terraform_data" "x" { input = var.input }
output "id" { value = terraform_data.x.id }
"#;

#[test]
fn locals_variables_and_outputs_are_seen_through() {
    let analysis = analyse(PLUMBED);
    for focus in ["module.a.terraform_data.x", "module.b.terraform_data.x"] {
        assert_eq!(
            draw(&analysis, focus, 20).links,
            ["module.b.terraform_data.x -Reference-> module.a.terraform_data.x"]
        );
    }
}

#[test]
fn a_call_is_linked_to_calls() {
    let drawn = draw(&analyse(PLUMBED), "module.b", 20);
    assert!(
        drawn.links.contains(&"module.b -Reference-> module.a".to_owned()),
        "{:?}",
        drawn.links
    );
}

#[test]
fn a_local_is_drawn_when_it_is_the_focus() {
    assert_eq!(
        draw(&analyse(PLUMBED), "local.passed", 20).links,
        [
            "local.passed -Reference-> module.a.terraform_data.x",
            "module.b.terraform_data.x -Reference-> local.passed"
        ]
    );
}

#[test]
fn a_crowd_of_dependents_is_cut_without_losing_the_dependencies() {
    let user =
        |n| format!("resource \"terraform_data\" \"u{n}\" {{ input = terraform_data.hub.id }}\n");
    let analysis = analyse(&format!(
        "{}resource \"terraform_data\" \"hub\" {{ input = terraform_data.base.id }}\n\
         resource \"terraform_data\" \"base\" {{}}",
        (0..500).map(user).collect::<String>()
    ));
    let drawn = draw(&analysis, "terraform_data.hub", 10);
    assert_eq!(drawn.blocks.len(), 10);
    assert_eq!(drawn.blocks[8..], ["terraform_data.hub +492", "terraform_data.base"]);
    assert!(drawn.has_more);
    assert!(!draw(&analysis, "terraform_data.hub", 502).has_more);
}

#[test]
fn implied_references_are_left_out_but_a_cycle_stays() {
    let analysis = analyse(
        r#"
resource "x" "focus" { v = x.a.id }
resource "x" "a" { v = [x.b.id, x.c.id] }
resource "x" "b" { v = x.c.id }
resource "x" "c" { v = x.a.id }
"#,
    );
    let expected = ["x.a -Reference-> x.b", "x.b -Reference-> x.c", "x.c -Reference-> x.a"];
    assert_eq!(draw(&analysis, "x.focus", 20).links[..3], expected);
}

#[test]
fn a_module_that_is_not_on_disk_is_drawn_as_its_call() {
    let analysis = analyse(
        r#"
resource "x" "before" {}
module "remote" {
  source = "acme/net/aws"
  v      = x.before.id
}
resource "x" "after" { depends_on = [module.remote] }
"#,
    );
    assert_eq!(
        draw(&analysis, "module.remote", 20).links,
        ["module.remote -Reference-> x.before", "x.after -DependsOn-> module.remote"]
    );
}

#[test]
fn the_cursor_picks_the_nearest_block_in_the_call_that_does_harm() {
    let analysis = analyse(&format!("module \"safe\" {{ source = \"./app\" }}\n{APP}"));
    let app = file(&analysis, "app/main.tf");
    let text = &analysis.project.file(app).text;
    let address = |offset: usize| {
        let (root, node) = subject_at(&analysis, app, offset as u32).unwrap();
        root.graph.address(node)
    };
    assert_eq!(address(text.find("filename").unwrap()), "module.app.data.local_file.vpc");
    assert_eq!(address(text.len()), "module.app.terraform_data.rule");
}

/// `module.mild` only defers a read, but it lies upstream of `module.app`, which does harm.
#[test]
fn a_cause_shows_its_own_chain_before_a_worse_one() {
    let mild = r#"
resource "terraform_data" "first" {}
module "mild" {
  source     = "./mild"
  depends_on = [terraform_data.first]
}
"#;
    let harmful = APP.replace("[module.net]", "[module.mild]");
    let inside = "#- mild/main.tf\ndata \"local_file\" \"own\" {}\nresource \"terraform_data\" \"made\" {}\n";
    let analysis = analyse(&format!("{mild}{harmful}{inside}"));
    let chain = |limit| {
        let links = draw(&analysis, "module.mild", limit).links.into_iter();
        Vec::from_iter(links.filter(|link| link.contains('=')))
    };
    let own = [
        "module.mild =DependsOn=> terraform_data.first",
        "module.mild.data.local_file.own =Defers=> module.mild",
    ];
    assert_eq!(chain(3), own);
    assert!(chain(30).iter().any(|link| link.contains("=Replaces=>")));
}

#[test]
fn direct_users_come_before_the_chains_that_lie_further_on() {
    let user = |n| format!("resource \"x\" \"user{n}\" {{ v = x.hub.id }}\n");
    let far = |n| {
        format!(
            "module \"far{n}\" {{\n source = \"./app\"\n name = 1\n depends_on = [x.user0]\n}}\n"
        )
    };
    let blocks = String::from_iter((0..6).map(user).chain((0..8).map(far)));
    let analysis = analyse(&format!("resource \"x\" \"hub\" {{}}\n{blocks}{APP}"));
    let drawn = draw(&analysis, "x.hub", 12);
    assert_eq!(
        drawn.blocks.iter().filter(|it| it.starts_with("x.user")).count(),
        6,
        "{:?}",
        drawn.blocks
    );
    assert!(drawn.blocks.iter().any(|it| it.contains(" Replaced")) && drawn.has_more);
}

#[test]
fn a_call_at_the_centre_counts_its_hidden_users() {
    let user = |n| format!("resource \"x\" \"user{n}\" {{ v = module.hub.id }}\n");
    let inside = "#- hub/main.tf\nresource \"x\" \"a\" {}\noutput \"id\" { value = x.a.id }\n";
    let users = String::from_iter((0..30).map(user));
    let analysis = analyse(&format!("module \"hub\" {{ source = \"./hub\" }}\n{users}{inside}"));
    let blocks = draw(&analysis, "module.hub", 12).blocks;
    assert_eq!(blocks.iter().filter(|it| it.starts_with("x.user")).count(), 10);
    assert_eq!(blocks[0], "module.hub +20");
}
