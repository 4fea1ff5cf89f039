//! Every proven rewrite for a lookup of an AWS type, in every place and for every attribute, judged as
//! the cases of `rewrites` are. All are modules of one root, since starting the provider is the cost.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::deployment::{Deployment, Files};
use crate::moto;
use crate::rewrites::Case;

/// A type, the arguments of its resource, those of its lookup, and the attributes to read. `NAME` stands
/// for an expression, and a `;` for the end of a line.
const KINDS: &[[&str; 4]] = &[
    ["aws_cloudwatch_log_group", "name = NAME", "name = NAME", "id arn name"],
    ["aws_ecr_repository", "name = NAME", "name = NAME", "arn repository_url registry_id"],
    ["aws_iam_instance_profile", "name = NAME", "name = NAME", "arn id"],
    ["aws_secretsmanager_secret", "name = NAME", "name = NAME", "id arn"],
    ["aws_security_group", "name = NAME", "name = NAME", "id arn vpc_id description"],
    ["aws_sns_topic", "name = NAME", "name = NAME", "id arn"],
    [
        "aws_ssm_parameter",
        "name = NAME;type = \"String\";value = \"v\"",
        "name = NAME",
        "arn value",
    ],
    [
        "aws_ssm_parameter",
        "name = NAME;type = \"String\";insecure_value = \"v\"",
        "name = NAME",
        "value",
    ],
    [
        "aws_ssm_parameter",
        "name = NAME;type = \"String\";value = \"v\"",
        "name = \"${NAME}:1\"",
        "value",
    ],
    ["aws_vpc", "cidr_block = \"10.0.0.0/16\"", "tags = { Name = NAME }", "id cidr_block owner_id"],
];

const PLACES: [&str; 3] = ["data", "reference", "call"];
/// The providers do the work, so one engine is enough.
const ENGINE: &str = "terraform";

/// Adds the module of one case, and gives the address of the resource to protect.
fn add_case(
    files: &mut Files,
    name: &str,
    [kind, made, sought, attribute]: [&str; 4],
    place: &str,
) -> String {
    let body = |text: &str, name: &str| text.replace("NAME", name).replace(';', "\n");
    let (own, literal) = (format!("{kind}.it"), format!("\"{name}\""));
    let tags = format!("tags = {{ Name = {literal}, Revision = var.revision }}");
    let resource = format!(
        "variable \"revision\" {{}}\n\nresource \"{kind}\" \"it\" {{\n{}\n{tags}\n}}\n",
        body(made, &literal)
    );
    let lookup = |name: &str, wait: &str| {
        format!(
            "\ndata \"{kind}\" \"it\" {{\n{}\n{wait}}}\n\nresource \"terraform_data\" \"user\" {{\ntriggers_replace = data.{own}.{attribute}\n}}\n",
            body(sought, name)
        )
    };
    let wait = format!("depends_on = [{own}]\n");
    let rest = match place {
        "data" => lookup(&literal, &wait),
        "reference" if kind == "aws_vpc" => lookup(&format!("{own}.tags.Name"), ""),
        "reference" => lookup(&format!("{own}.{}", made.split(' ').next().unwrap()), ""),
        _ => {
            let inner = format!("variable \"name\" {{}}\n{}", lookup("var.name", ""));
            files.insert(format!("{name}/app/main.tf").into(), inner.into());
            format!("\nmodule \"app\" {{\nsource = \"./app\"\nname = {literal}\n{wait}}}\n")
        }
    };
    files.insert(format!("{name}/main.tf").into(), (resource + &rest).into());
    let call =
        format!("module \"{name}\" {{\nsource = \"./{name}\"\nrevision = var.revision\n}}\n");
    files.insert(format!("{name}.tf").into(), call.into());
    format!("module.{name}{}.terraform_data.user", if place == "call" { ".module.app" } else { "" })
}

#[test]
fn terraform_accepts_every_proven_rewrite() -> Result<()> {
    let root = format!("{}\nvariable \"revision\" {{}}\n", moto::PROVIDER);
    let (mut files, mut users) = (Files::from([("main.tf".into(), root.into())]), Vec::new());
    for &[kind, made, sought, attributes] in KINDS {
        for (attribute, place) in
            attributes.split(' ').flat_map(|it| PLACES.map(|place| (it, place)))
        {
            let name = format!("case-{}", users.len());
            let user = add_case(&mut files, &name, [kind, made, sought, attribute], place);
            // A deferred read still gives what it searches by, so that harms no user.
            users.push((name, Some(user).filter(|_| attribute != "name")));
        }
    }
    let trial = Deployment::new(ENGINE, &files)?;
    trial.run("fmt", &["-recursive"])?;
    let before = crate::deployment::read_files(trial.path())?;
    trial.fix(&[".", "--unsafe"])?;
    let after = crate::deployment::read_files(trial.path())?;
    let is_rewritten = |name: &str| {
        let mut own =
            before.iter().filter(|(path, _)| std::path::Path::new(path).starts_with(name));
        own.any(|(path, text)| after[path] != *text)
    };
    let all = users.len();
    users.retain(|(name, _)| is_rewritten(name));
    println!("{} of {all} lookups have a proven rewrite", users.len());
    ensure!(users.len() * 10 >= all * 8, "too few are rewritten");
    let expected = json!({
        "needs": "moto", "endpoint_var": "moto_url",
        "initial_vars": {"revision": "1"}, "changed_vars": {"revision": "2"},
        "protected": Vec::from_iter(users.iter().flat_map(|it| &it.1)),
    });
    Case { engine: ENGINE, expected, before }.judge()
}
