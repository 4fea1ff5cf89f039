use hcl_deps_config::Code;
use hcl_deps_fix::{Selection, fix_all};

use super::{analyse, findings, fixed, main_text, reported, short};

const CODE: Code = Code::DestroyBeforeUpdate;
const AROUND: &str = r#"
    res a { for_each = var.keys }
    res n { count = length(var.keys) }
    locals { ids = { for key, a in @a : key => a.id }; both = { ids = local.ids, name = "x" } }
    #- one/main.tf
    res r {}
    output id { value = @r.id }
    #- all/main.tf
    variable keys {}
    res r { for_each = var.keys }
    output ids { value = values(@r)[*].id }
    #- user/main.tf
    variable in {}
    res c { input = var.in }"#;

fn listed(shape: &str) -> String {
    reported(&analyse(&format!("{shape}{AROUND}")), CODE).replace("hint ", "")
}

#[test]
fn whole_collections_are_reported() {
    let one = "module m { source = \"./one\"; for_each = var.keys }";
    let shapes = [
        ("res c { input = @a }", "@a"),
        ("res c { input = @n[*].id }", "@n"),
        ("res c { input = @n.*.id }", "@n"),
        ("res c { input = [for a in @a : a.id if a.input != null] }", "@a"),
        ("res c { input = [for key in var.keys : @a[key].id] }", "@a"),
        ("res c { input = [for key in keys(@a) : lookup(local.ids, key)] }", "@a"),
        ("res c { input = \"ids: ${join(\",\", values(local.ids))}\" }", "@a"),
        ("res c { input = jsonencode(local.both) }", "@a"),
        ("res c { input = flatten([for key in var.keys : [@a[key].id]]) }", "@a"),
        (
            "locals { pools = { for name, pool in var.pools : name =>
               flatten([for key in pool : [merge(local.ids, var.remote)[key]]]) } }
             res c { input = try(flatten([local.pools[var.name]]), null) }",
            "@a",
        ),
        ("res c { for_each = var.keys; input = local.ids }", "@a"),
        ("res c { input = local.ids; triggers_replace = var.other }", "@a"),
        ("res c { input = local.ids; lifecycle { replace_triggered_by = [@a] } }", "@a"),
        ("res c { for_each = { x = local.ids }; input = each.value }", "@a"),
        ("resource t c { dynamic rule { for_each = @a; content { id = rule.value.id } } }", "@a"),
        (
            "resource t c { dynamic rule { for_each = var.keys; content { id = @a[rule.key].id } } }",
            "@a",
        ),
        ("module u { source = \"./user\"; in = local.ids }", "@a"),
        (
            "module m { source = \"./all\"; keys = var.keys }\nres c { input = module.m.ids }",
            "module.m.@r",
        ),
        (&format!("{one}\nres c {{ input = [for m in module.m : m.id] }}"), "module.m.@r"),
        (
            &format!("{one}\nmodule u {{ source = \"./user\"; in = values(module.m)[*].id }}"),
            "module.m.@r",
        ),
        ("res s { count = var.on ? 1 : 0 }\nres c { input = concat([1], @s[*].id) }", "@s"),
    ];
    for (shape, collection) in shapes {
        assert_eq!(listed(shape), collection, "{shape}");
    }
}

#[test]
fn paired_replaced_and_unaffected_consumers_are_not() {
    let one = "module m { source = \"./one\"; for_each = var.keys }";
    let shapes = [
        "res c { for_each = @a; input = each.value.id }",
        "res c { for_each = var.keys; input = @a[each.key].id }",
        "res c { for_each = var.keys; input = local.both.ids[each.key] }",
        "res c { for_each = var.keys; input = [for port in [1, 2] : @a[each.key].id] }",
        "res c { for_each = var.keys; input = { for key in var.keys : key => @a[key].id }[each.key] }",
        "res c { for_each = merge([for a in @a : { (a.input) = a.id }]...); input = each.value }",
        "res c { for_each = { for x in flatten([for a in @a : [{ id = a.id }]]) : x.id => x }; input = each.value }",
        "res c { count = 2; input = element(@n[*].id, count.index) }",
        "res c { count = 2; input = @n.*.id[count.index] }",
        "res c { input = [@a[\"x\"].id, one(@n[*].id), local.both.name] }",
        "res c { input = length(@a) }",
        "res c { depends_on = [@a] }",
        "res c { count = 0; input = @a }",
        "res c { triggers_replace = local.ids }",
        "res c { input = local.ids; triggers_replace = local.ids }",
        "res c { input = local.ids; triggers_replace = var.keys }",
        "res c { input = local.ids; triggers_replace = keys(@a) }",
        "res c { input = local.ids; lifecycle { ignore_changes = [input] } }",
        "res t { input = var.keys }\nres c { input = local.ids; lifecycle { replace_triggered_by = [@t] } }",
        "res c { input = local.ids; lifecycle { create_before_destroy = true } }",
        "res s { count = var.on ? 1 : 0 }\nres c { count = var.on ? 1 : 0; input = @s[*].id }",
        "res s { count = 1 }\nres c { input = @s[*].id }",
        "module u { source = \"./user\"; for_each = local.ids; in = each.value }",
        &format!(
            "{one}\nmodule u {{ source = \"./user\"; for_each = var.keys; in = module.m[each.key].id }}"
        ),
        "output all { value = @a }\ndata t c { ids = local.ids }",
    ];
    for shape in shapes {
        assert_eq!(listed(shape), "", "{shape}");
    }
}

#[test]
fn every_known_pair_warns_and_links_to_its_source() {
    for pair in hcl_deps_knowledge::known_pairs::KNOWN_PAIRS.iter() {
        let (listed, consumer) = (pair.listed, pair.consumer);
        let analysis = analyse(&format!(
            "resource {listed} a {{ for_each = var.keys }}
            res first {{ input = {listed}.a }}
            resource {consumer} c {{ members = values({listed}.a)[*].id }}"
        ));
        assert_eq!(reported(&analysis, CODE), format!("warning {listed}.a"));
        assert!(findings(&analysis, CODE)[0].help.as_ref().unwrap().ends_with(&pair.source));
        let schema = embedded_schema(consumer);
        for (argument, schema) in pair.arguments.iter().zip(schema.into_iter().cycle()) {
            let member = argument.split('.').next().unwrap();
            assert!(schema.attribute(member).is_some(), "no {consumer}.{member}");
            assert!(
                !schema.attribute(argument).is_some_and(|it| it.forces_replacement),
                "{argument}"
            );
        }
        for name in [listed, consumer]
            .into_iter()
            .filter(|name| !name.starts_with("panos") && !name.starts_with("cloudflare"))
        {
            assert!(embedded_schema(name).is_some(), "no type {name}");
        }
    }
}

#[test]
fn the_fix_sets_the_flag_and_says_what_follows() {
    for lifecycle in [
        "",
        "lifecycle { ignore_changes = [input] }",
        "lifecycle { create_before_destroy = false }",
    ] {
        let before = analyse(&format!(
            "res base {{}}\nres a {{ for_each = var.keys; input = @base.id; {lifecycle} }}\nres c {{ input = @a }}"
        ));
        let in_bulk = Selection { unsafe_fixes: true, ..Selection::default() };
        assert!(fix_all(&before, &in_bulk).applied.is_empty());
        let by_name = Selection { rules: vec![CODE], ..Selection::default() };
        assert_eq!(fix_all(&before, &by_name).applied.len(), 1);

        let (fixes, after) = fixed(&before, CODE);
        let (effects, text) = (short(&fixes[0].effects.join(" ")), main_text(&after));
        for warning in
            ["@base will inherit the flag", "fixed names can clash", "before you remove any key"]
        {
            assert!(effects.contains(warning), "{effects}");
        }
        assert_eq!(
            (text.matches("lifecycle").count(), text.matches("destroy = true").count()),
            (1, 1)
        );
    }
}

#[test]
fn values_that_double_at_every_step_end_quickly() {
    let double = |at: usize| format!("x{} = [local.x{at}, {{ again = local.x{at} }}]\n", at + 1);
    let locals: String = (0..2_000).map(double).collect();
    let shape = format!(
        "locals {{\nx0 = @a\n{locals}}}\nres c {{ input = local.x30 }}\nres d {{ input = local.x2000 }}"
    );
    assert_eq!(listed(&shape), "@a");
}

fn embedded_schema(type_name: &str) -> Option<hcl_deps_knowledge::Schema<'static>> {
    hcl_deps_knowledge::Table::embedded(type_name.split_once('_')?.0)?.resource(type_name)
}
