//! Lays out new code as `terraform fmt` would, on lines that are short enough to review.
//!
//! Texts here start at column 0 and nest by two spaces; `Draft` indents them as their file does.

/// The widest line that is written, before any indentation that the place of insertion adds.
const WIDTH: usize = 110;
const COMMENT_WIDTH: usize = 98;

/// `name = value`, broken over several lines if it is long.
pub fn assignment(name: &str, value: &str) -> String {
    format!("{name} = {}", fitted(name.len() + " = ".len(), value))
}

/// A value that starts at a column. One that has several lines already is left as it is.
pub fn fitted(column: usize, value: &str) -> String {
    if value.contains('\n') || column + value.chars().count() <= WIDTH {
        return value.to_owned();
    }
    if let [condition, arms] = split_outside_brackets(value, " ? ")[..]
        && let [chosen, otherwise] = split_outside_brackets(arms, " : ")[..]
    {
        let [condition, chosen, otherwise] =
            [condition, chosen, otherwise].map(|it| fitted(10, it));
        return format!("(\n{}\n)", nested(&format!("{condition} ?\n{chosen} :\n{otherwise}")));
    }
    let Some((open, close)) = longest_group(value) else { return value.to_owned() };
    let inside = value[open + 1..close].trim();
    let lines: Vec<String> = match inside.starts_with("for ") {
        true => for_clauses(inside),
        false => {
            // Only a list takes a comma after its last item: an index or a `...` does not.
            let before = value[..open].trim_end();
            let is_list = value[open..].starts_with('[')
                && !before.ends_with(|c: char| c.is_alphanumeric() || "_-)]}\"".contains(c));
            let items = split_outside_brackets(inside, ",");
            let comma = |index: usize| if is_list || index + 1 < items.len() { "," } else { "" };
            let line = |(index, item): (usize, &&str)| fitted(10, item.trim()) + comma(index);
            items.iter().enumerate().map(line).collect()
        }
    };
    format!("{}\n{}\n{}", &value[..=open], nested(&lines.join("\n")), &value[close..])
}

fn for_clauses(expression: &str) -> Vec<String> {
    let mut parts = split_outside_brackets(expression, " : ").into_iter();
    let head = format!("{} :", parts.next().unwrap_or_default());
    let rest = Vec::from_iter(parts).join(" : ");
    let mut clauses = split_outside_brackets(&rest, " if ").into_iter();
    let value = fitted(10, clauses.next().unwrap_or_default());
    [head, value].into_iter().chain(clauses.map(|condition| format!("if {condition}"))).collect()
}

/// Aligned assignments. One of several lines stands apart.
pub fn assignments(pairs: &[(impl AsRef<str>, String)]) -> String {
    let width = |name: &str| name.chars().count();
    let widest = pairs.iter().map(|(name, _)| width(name.as_ref())).max().unwrap_or(0);
    let pairs =
        pairs.iter().map(|(name, value)| (name.as_ref(), fitted(widest + " = ".len(), value)));
    let pairs = Vec::from_iter(pairs);
    let groups = pairs.chunk_by(|a, b| !a.1.contains('\n') && !b.1.contains('\n'));
    let group = |group: &[(&str, String)]| {
        let widest = group.iter().map(|(name, _)| width(name)).max().unwrap_or(0);
        Vec::from_iter(group.iter().map(|(name, value)| format!("{name:widest$} = {value}")))
            .join("\n")
    };
    Vec::from_iter(groups.map(group)).join("\n\n")
}

/// `head {`, the body, and `}`. Without a head it is an object.
pub fn braced(head: &str, body: &str) -> String {
    match body.is_empty() {
        true => format!("{head} {{}}"),
        false => format!("{head} {{\n{}\n}}", nested(body)).trim_start().to_owned(),
    }
}

pub fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
}

pub fn nested(text: &str) -> String {
    let line = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    Vec::from_iter(text.split('\n').map(line)).join("\n")
}

/// A sentence as comment lines, each with its line end.
pub fn comment(sentence: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < COMMENT_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("# {word}")),
        }
    }
    lines.join("\n") + "\n"
}

/// Each character of an expression that lies outside strings, with how many brackets are around it.
fn code(expression: &str) -> Vec<(usize, char, usize)> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    let mut characters = expression.char_indices().peekable();
    while let Some((at, c)) = characters.next() {
        match (open.last(), c) {
            (Some('"'), '\\') => drop(characters.next()),
            (Some('"'), '$' | '%') => {
                let next = characters.next_if(|&(_, next)| next == '{' || next == c);
                open.extend(next.map(|(_, next)| next).filter(|&next| next == '{'));
            }
            (Some('"'), '"') | (Some('(' | '[' | '{'), ')' | ']' | '}') => {
                let closed = open.pop();
                let is_code = closed != Some('"') && !open.contains(&'"');
                found.extend(is_code.then_some((at, c, open.len())));
            }
            (Some('"'), _) => {}
            (_, '"') => open.push(c),
            _ => {
                found.extend((!open.contains(&'"')).then_some((at, c, open.len())));
                open.extend(matches!(c, '(' | '[' | '{').then_some(c));
            }
        }
    }
    found
}

/// The outermost pair of brackets with the most text in it. An object is not broken, since its items
/// would have to be aligned.
fn longest_group(expression: &str) -> Option<(usize, usize)> {
    let brackets =
        code(expression).into_iter().filter(|&(_, c, depth)| depth == 0 && "([{}])".contains(c));
    let brackets = Vec::from_iter(brackets.map(|(at, ..)| at));
    let is_breakable = |&(open, close): &(usize, usize)| {
        let inside = expression[open + 1..close].trim();
        !inside.is_empty() && (!expression[open..].starts_with('{') || inside.starts_with("for "))
    };
    let groups = brackets.chunks_exact(2).map(|pair| (pair[0], pair[1]));
    groups.filter(is_breakable).max_by_key(|(open, close)| close - open)
}

fn split_outside_brackets<'a>(expression: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _, depth) in code(expression) {
        if depth == 0 && at >= start && expression[at..].starts_with(separator) {
            parts.push(&expression[start..at]);
            start = at + separator.len();
        }
    }
    parts.extend(Some(&expression[start..]).filter(|last| !last.trim().is_empty()));
    parts
}
