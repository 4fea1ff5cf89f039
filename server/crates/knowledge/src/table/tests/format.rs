use crate::Table;

const ACME: &str = "acme 1.2.0 documented
@resource acme_server measured
data string a when=rebuild future=1
id string cunZ
options set cp
\tname string c
revision number cuv after=data,zones if=publish
serial number cuv
zones set ae
@data acme_image
id string cu
";

#[test]
fn flags_and_words_are_read_whatever_the_line_ends() {
    for text in [ACME.to_owned(), format!("\u{feff}{}", ACME.replace('\n', "\r\n"))] {
        let table = Table::parse("acme", &text).unwrap();
        assert_eq!((table.version(), table.is_documented()), ("1.2.0", true));
        assert!(table.data_source("acme_image").is_some() && !table.is_embedded());
        let server = table.resource("acme_server").unwrap();
        let entry = |path| server.attribute(path).unwrap();
        assert!(server.is_measured());
        assert_eq!(entry("data").replacement_switch(), Some("rebuild"));
        assert!(!entry("data").forces_replacement && !entry("data").never_null);
        assert!(entry("id").never_null && !entry("id").is_unknown_after("data"));
        assert!(entry("options").partly_known && !entry("options.name").unknown_until_created);
        assert!(entry("revision").is_unknown_after("zones"));
        assert!(!entry("revision").is_unknown_after("zone"));
        assert_eq!(entry("revision").update_switch(), Some("publish"));
        assert!(entry("serial").is_unknown_after("zone"));
        assert_eq!(entry("serial").update_switch(), None);
        assert!(entry("zones").elements_force_replacement);
    }
}

#[test]
fn a_damaged_table_is_refused_with_its_line() {
    for (text, line, reason) in [
        ("", 1, "name and version"),
        ("acme latest\n", 1, "name and version"),
        ("other 1.0.0\n", 1, "another provider"),
        ("acme 1.0.0\nid string cu\n", 2, "@resource"),
        ("acme 1.0.0\n@thing acme_a\n", 2, "@resource"),
        ("acme 1.0.0\n@data acme_a\n@data acme_a\n", 3, "twice"),
        ("acme 1.0.0\n@data acme_a\n\tid string cu\n", 3, "one tab"),
        ("acme 1.0.0\n@data acme_a\na block a\n  id string cu\n", 4, "one tab"),
        ("acme 1.0.0\n@data acme_a\n\nid text cu\n", 4, "a kind"),
        ("acme 1.0.0\n@data acme_a\n<<<<<<< HEAD\n", 3, "a kind"),
    ] {
        let error = Table::parse("acme", text).unwrap_err();
        assert!(error.line == line && error.reason.contains(reason), "{text}: {error}");
    }
}
