//! The lists of `data/lists.txt`, which says what each one means.

use std::sync::LazyLock;

use crate::records::{Record, records};

static ALL: LazyLock<Vec<Record>> = LazyLock::new(|| records!("lists", Some));

fn entries(name: &str) -> Vec<&'static str> {
    let list = ALL.iter().find(|list| list.head[0] == name).expect("the file has every list");
    [&list.head[1..], &list.body].concat()
}

macro_rules! lists {
    ($($name:ident)*) => {
        $(pub static $name: LazyLock<Vec<&str>> = LazyLock::new(|| entries(stringify!($name)));)*

        #[test]
        fn the_file_has_these_lists_and_no_others() {
            assert_eq!(Vec::from_iter(ALL.iter().map(|it| it.head[0])), [$(stringify!($name)),*]);
        }
    };
}

lists! {
    FIND_NOTHING CLOUDS OTHER_REMOTES STATE_ONLY ASSIGN_IDS VARIANTS TWO_WORD_NOUNS IDENTIFIERS
    NAMES_AND_PLACES CONTAINERS CONNECTION_WORDS NOT_CONNECTION_WORDS MIRRORS SCOPES
    SPELLED_OTHERWISE REPORTED_OTHERWISE PLACES NAME_ENDINGS BEFORE_OUTPUT PACKAGES
    OPEN_ABOUT_DEFAULTS HANDLES NAME_SCOPES BUILT_IN_GROUPS COMMON_CHART_WORDS TRIGGERS
    EVER_CHANGING FILE_ARGUMENTS RENAMED_ARGUMENTS UNKNOWN_FUNCTIONS
    STATE_SETTINGS NEW_IDS EXAMPLE_FOLDERS EXAMPLE_WORDS COMMON_WORDS ENVIRONMENT_WORDS
    GENERIC_NAMES VENDOR_FOLDERS MODULE_EXTRAS PATH_WORDS DOCUMENTS
    EC2_FILTERS FIXED_ATTRIBUTES MEASURED_LOOKUPS NEVER_NULL MADE_ONCE DEPLOYERS PRINCIPALS
    BUILT_IN_NAMES NEEDED_BY_SETTINGS INLINE_BLOCKS
}
