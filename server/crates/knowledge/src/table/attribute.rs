//! One argument, attribute or nested block, and how a table spells it.

/// What is known about one argument, attribute or nested block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    /// A configuration may set it.
    pub configurable: bool,
    /// The provider may choose its value.
    pub computed: bool,
    /// When it becomes unknown on an existing resource, the provider asks for replacement.
    /// For a block this means the block as a whole, as with an unknown `dynamic` `for_each`.
    pub forces_replacement: bool,
    /// The provider gave no answer on that.
    pub is_unanswered: bool,
    /// A collection of known length with an unknown element forces replacement, although a wholly
    /// unknown one does not.
    pub elements_force_replacement: bool,
    /// When it is not configured, a plan that creates the resource leaves it unknown.
    pub unknown_until_created: bool,
    /// When it is not configured, some in-place updates make it unknown; see `is_unknown_after`.
    pub(crate) unknown_after_update: bool,
    /// A plan that leaves it unknown still knows that it will not be null.
    pub never_null: bool,
    /// A computed collection whose elements a plan that creates the resource knows in part. Its
    /// nested entries say which parts.
    pub partly_known: bool,
    pub sensitive: bool,
    /// No state holds it, so no plan sees it change.
    pub write_only: bool,
    /// A block whose arguments were not measured.
    pub(crate) is_opaque: bool,
    pub kind: Kind,
    /// The `key=value` words after the flags.
    words: &'a str,
}

/// The outermost type of a value. `Block` is written with block syntax, however often it repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    String,
    Number,
    Bool,
    List,
    Set,
    Map,
    Object,
    Block,
    Dynamic,
}

impl<'a> Attribute<'a> {
    /// Reads what follows the name on a table's line: a kind, flag letters and `key=value` words.
    /// Flags and words that it does not know are passed over, so that a newer table can be read.
    pub(crate) fn parse(facts: &'a str) -> Option<Self> {
        let (kind, rest) = facts.split_once(' ').unwrap_or((facts, ""));
        let (flags, words) = match rest.split_once(' ').unwrap_or((rest, "")) {
            (first, _) if first.contains('=') => ("", rest),
            both => both,
        };
        let has = |flag| flags.bytes().any(|letter| letter == flag);
        Some(Self {
            configurable: has(b'a'),
            computed: has(b'c'),
            forces_replacement: has(b'r'),
            is_unanswered: has(b'?'),
            elements_force_replacement: has(b'e'),
            unknown_until_created: has(b'u'),
            unknown_after_update: has(b'v'),
            never_null: has(b'n'),
            partly_known: has(b'p'),
            sensitive: has(b's'),
            write_only: has(b'w'),
            is_opaque: has(b'o'),
            kind: Kind::parse(kind)?,
            words,
        })
    }

    /// Whether an in-place update of this top-level argument makes the attribute unknown, provided
    /// that its `update_switch` is on.
    pub fn is_unknown_after(self, argument: &str) -> bool {
        self.unknown_after_update
            && self.word("after").is_none_or(|all| all.split(',').any(|one| one == argument))
    }

    /// The top-level argument that must be true for an update to make the attribute unknown, as
    /// `publish` for the `version` of a Lambda function.
    pub fn update_switch(self) -> Option<&'a str> {
        self.word("if")
    }

    /// The top-level argument that, when true, makes this one force replacement, as
    /// `user_data_replace_on_change` for `user_data`.
    pub fn replacement_switch(self) -> Option<&'a str> {
        self.word("when")
    }

    pub(super) fn word(self, key: &str) -> Option<&'a str> {
        let mut words = self.words.split_ascii_whitespace();
        words.find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }
}

impl Kind {
    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "string" => Self::String,
            "number" => Self::Number,
            "bool" => Self::Bool,
            "list" => Self::List,
            "set" => Self::Set,
            "map" => Self::Map,
            "object" => Self::Object,
            "block" => Self::Block,
            "dynamic" => Self::Dynamic,
            _ => return None,
        })
    }
}
