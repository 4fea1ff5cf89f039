//! Reads the files in `data`, which all have one layout:
//!
//! ```text
//! # A comment.
//! aws_ecr_repository name   <- a line without indentation is the head of a record
//!   aws_ecr_*.repository    <- the indented lines below it are its body
//! ```

/// Both are words.
pub(crate) struct Record {
    pub head: Vec<&'static str>,
    pub body: Vec<&'static str>,
}

/// # Panics
/// If `row` does not understand a record. The files are built in, so a test of the row finds that.
pub(crate) fn parse<Row>(text: &'static str, row: fn(Record) -> Option<Row>) -> Vec<Row> {
    let mut records: Vec<Record> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match records.last_mut().filter(|_| line.starts_with(' ')) {
            Some(record) => record.body.extend(line.split_whitespace()),
            None => records.push(Record { head: line.split(' ').collect(), body: Vec::new() }),
        }
    }
    records.into_iter().map(|record| row(record).expect("a record has all its fields")).collect()
}

/// The rows of the file of this name.
macro_rules! records {
    ($name:literal, $row:expr) => {
        $crate::records::parse(include_str!(concat!("../data/", $name, ".txt")), $row)
    };
}
pub(crate) use records;
