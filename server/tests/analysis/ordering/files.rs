//! Files that one block writes and another reads. The engine suite applies the main shapes.

use hcl_deps_config::Code;
use hcl_deps_fix::Selection;

use super::{analyse, fixed, main_text, reported};
use crate::fixture::findings;

const CODE: Code = Code::IneffectiveDependsOn;
const FILE: &str =
    r#"resource local_file f { filename = "${path.module}/out/a.txt"; content = "a" }"#;
const ARCHIVE: &str = r#"data archive_file z { output_path = "z.zip" }"#;

#[test]
fn a_function_is_called_before_the_writer() {
    let script =
        |command: &str| format!("res s {{ provisioner local-exec {{ command = \"{command}\" }} }}");
    let provisioner = |path: &str| {
        format!("provisioner local-exec {{ command = file({path}) }}; depends_on = [local_file.f]")
    };
    for (writer, reader, expected) in [
        (FILE.to_owned(), r#"input = file("out/a.txt")"#.to_owned(), "warning"),
        (FILE.into(), "input = filemd5(local_file.f.filename)".into(), "warning"),
        (FILE.into(), r#"input = try(file("out/a.txt"), "")"#.into(), "info"),
        (FILE.into(), r#"input = fileset("out", "*.txt")"#.into(), "warning"),
        (FILE.into(), r#"input = fileset("out", "*.yaml")"#.into(), ""),
        (FILE.into(), r#"input = file("out/b.txt")"#.into(), ""),
        (FILE.into(), provisioner(r#""out/a.txt""#), "warning"),
        (FILE.into(), provisioner("local_file.f.filename"), ""),
        (
            ARCHIVE.into(),
            r#"input = filemd5("z.zip"); depends_on = [data.archive_file.z]"#.into(),
            "warning",
        ),
        (ARCHIVE.into(), "input = filemd5(data.archive_file.z.output_path)".into(), ""),
        (script("make >a.txt"), r#"input = file("a.txt"); depends_on = [@s]"#.into(), "warning"),
        (script("cd src && zip -r ../a.zip ."), r#"input = filemd5("a.zip")"#.into(), "info"),
        (script("make"), r#"input = filemd5("a.zip"); depends_on = [@s]"#.into(), "warning"),
        (script("zip -r a.zip src"), r#"input = filemd5("a.zip")"#.into(), "info"),
        (script("cat a.txt"), r#"input = file("a.txt"); depends_on = [@s]"#.into(), ""),
        (script("cd b && make > a.txt"), r#"input = file("a.txt"); depends_on = [@s]"#.into(), ""),
        (
            "res r {}\nresource local_file f { filename = @r.id }".into(),
            "input = file(local_file.f.filename)".into(),
            "",
        ),
    ] {
        let analysis = analyse(&format!("{writer}\nres u {{ {reader} }}"));
        let all =
            findings(&analysis, CODE).into_iter().filter(|it| it.message.contains("called before"));
        let of_functions = String::from_iter(all.map(|it| it.severity.as_str()));
        assert_eq!(of_functions, expected, "{writer}\n{reader}");
    }
}

#[test]
fn the_fix_takes_the_attribute_of_the_writer() {
    for (writer, function, attribute) in [
        (FILE, r#"file("out/a.txt")"#, "local_file.f.content"),
        (FILE, r#"filesha256("./out/a.txt")"#, "local_file.f.content_sha256"),
        (ARCHIVE, r#"filesha1("z.zip")"#, "data.archive_file.z.output_sha"),
    ] {
        let (_, after) =
            fixed(&analyse(&format!("{writer}\nres u {{ input = {function} }}")), CODE);
        assert!(main_text(&after).contains(&format!("input = {attribute}\n")), "{function}");
    }
}

#[test]
fn an_archive_may_wait_for_its_build() {
    let before = analyse(
        "res build { provisioner local-exec { command = \"make\" } }
        data archive_file z { source_dir = \"out\"; output_path = \"z.zip\"; depends_on = [@build] }
        res u { input = data.archive_file.z.output_md5 }",
    );
    assert_eq!(reported(&before, Code::DeferredRead), "hint data.archive_file.z");
    let in_bulk = Selection { unsafe_fixes: true, ..Selection::default() };
    assert!(hcl_deps_fix::fix_all(&before, &in_bulk).applied.is_empty());
}

#[test]
fn a_lookup_that_gives_keys_is_still_freed_and_then_stays_free() {
    let before = analyse(
        "res s { provisioner local-exec { command = \"make > a.txt\" } }
        data local_file d { filename = \"a.txt\"; depends_on = [@s] }
        res u { for_each = toset([data.local_file.d.content]) }",
    );
    let in_bulk = Selection { unsafe_fixes: true, ..Selection::default() };
    let outcome = hcl_deps_fix::fix_all(&before, &in_bulk);
    assert_eq!(outcome.applied.len(), 1);
    assert_eq!(reported(&outcome.analysis, Code::MissingDependency), "info data.local_file.d");
}

#[test]
fn a_provider_reads_a_path_too_early() {
    for (reader, expected) in [
        (r#"data local_file d { filename = "out/a.txt" }"#, "warning data.local_file.d"),
        (r#"data archive_file z { source_dir = "out" }"#, "warning data.archive_file.z"),
        (r#"data archive_file z { source_dir = "out"; excludes = ["a.txt"] }"#, ""),
        (r#"data archive_file z { source_dir = "out"; depends_on = [local_file.f] }"#, ""),
        (r#"resource aws_s3_object o { source = "out/a.txt" }"#, "warning aws_s3_object.o"),
        (r#"resource aws_s3_object o { source = local_file.f.filename }"#, ""),
        (r#"resource aws_s3_object o { source = "z.zip" }"#, ""),
    ] {
        let archive = if reader.contains("archive_file") { "" } else { ARCHIVE };
        let analysis = analyse(&format!("{FILE}\n{archive}\n{reader}"));
        assert_eq!(reported(&analysis, Code::MissingDependency), expected, "{reader}");
    }
}
