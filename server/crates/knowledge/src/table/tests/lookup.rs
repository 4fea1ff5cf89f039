use super::attribute;
use super::{data_source, resource};
use crate::table::embedded::TABLES;
use crate::{Attribute, Kind, Schema, Table, versions};

const NESTED: &str = "a block a\n\tx string ar\n\ty block a\n\t\tz bool ar\nb block a\n\tw map c\n";

#[test]
fn paths_stay_inside_their_parents() {
    for entries in [NESTED, NESTED.replace('\n', "\r\n").leak()] {
        let schema = Schema { knows_values: false, entries, measured: true };
        let kind = |path| schema.attribute(path).map(|attribute| attribute.kind);
        assert_eq!(kind("a"), Some(Kind::Block));
        assert_eq!(kind("a.y.z"), Some(Kind::Bool));
        assert_eq!(kind("b.w"), Some(Kind::Map));
        for absent in ["", "x", "a.", "a.w", "a.z", "a.b", "a.x.z", "a.0.x", "b.w.w", "a.y.z.é"] {
            assert_eq!(kind(absent), None, "{absent}");
        }
        assert_eq!(schema.attributes().map(|(name, _)| name).collect::<Vec<_>>(), ["a", "b"]);
    }
}

#[test]
fn other_types_are_absent() {
    for type_name in ["", "aws", "aws_", "aws_vp", "aws_vpc.x", "awscc_ec2_vpc", "acme_widget"] {
        assert_eq!(resource(type_name), None, "{type_name}");
        assert_eq!(data_source(type_name), None, "{type_name}");
    }
    assert_eq!(resource("terraform_remote_state"), None);
    assert_eq!(data_source("terraform_data"), None);
}

#[test]
fn kinds_and_sensitivity_come_from_the_schema() {
    assert_eq!(attribute("aws_eks_cluster", "vpc_config").kind, Kind::Block);
    assert_eq!(attribute("aws_eks_cluster", "vpc_config.subnet_ids").kind, Kind::Set);
    assert_eq!(attribute("aws_vpc", "tags").kind, Kind::Map);
    assert!(attribute("random_password", "result").sensitive);
    assert!(!attribute("random_string", "result").sensitive);
}

#[test]
fn every_line_of_every_table_can_be_found() {
    for table in TABLES.iter() {
        let own = Table::parse(table.provider(), table.text());
        assert_eq!(own.err(), None, "{}", table.provider());
        for section in table.text().split("\n@").skip(1) {
            let mut lines = section.lines();
            let header: Vec<_> = lines.next().unwrap().split(' ').collect();
            let find = if header[0] == "data" { Table::data_source } else { Table::resource };
            let schema = find(table, header[1]).unwrap_or_else(|| panic!("{header:?} is lost"));
            assert_eq!(schema.entries.lines().count(), lines.clone().count(), "{header:?}");
            for line in lines {
                let parsed = line.split_once(' ').and_then(|(_, facts)| Attribute::parse(facts));
                assert!(parsed.is_some_and(|a| a.configurable || !a.forces_replacement), "{line}");
            }
        }
    }
}

#[test]
fn each_provider_has_a_version_and_is_nearly_all_measured() {
    for (table, (provider, version)) in TABLES.iter().zip(versions()) {
        assert!(version.split('.').all(|part| part.parse::<u32>().is_ok()), "{provider} {version}");
        let headers = table.text().lines().filter_map(|line| line.strip_prefix("@resource "));
        let types: Vec<_> = headers.filter_map(|line| resource(line.split(' ').next()?)).collect();
        let measured = types.iter().filter(|schema| schema.is_measured()).count();
        let allowed_gap = (types.len() / 20).max(2).min(types.len() / 2);
        assert!(measured + allowed_gap >= types.len(), "{provider}: {measured} of {}", types.len());
    }
}

#[test]
fn every_table_in_the_folder_is_embedded() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tables")).unwrap();
    let mut files: Vec<_> =
        folder.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    files.sort();
    assert_eq!(files, Vec::from_iter(versions().map(|(provider, _)| format!("{provider}.txt"))));
}
