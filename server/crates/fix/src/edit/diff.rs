//! Compares two texts by lines, in linear time however many blocks were edited.
//!
//! Myers' algorithm alone costs the length of a text times the number of changes. So the texts are
//! first cut at the lines that occur once in each, such as block headers, and compared piecewise.

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff, capture_diff_slices};

/// Runs of equal lines and of replaced lines, which together cover both texts.
pub fn line_diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut runs = Vec::new();
    let (mut old_index, mut new_index) = (0, 0);
    for (old_end, new_end) in unique_lines(old, new).into_iter().chain([(old.len(), new.len())]) {
        let piece =
            capture_diff(Algorithm::Myers, old, old_index..old_end, new, new_index..new_end);
        // `similar` can misplace a run that it has shifted, so only the lengths are taken from it.
        for run in piece {
            let (old_len, new_len) = (run.old_range().len(), run.new_range().len());
            match (run.tag(), runs.last_mut()) {
                (DiffTag::Equal, Some(DiffOp::Equal { len, .. })) => *len += old_len,
                (DiffTag::Equal, _) => {
                    runs.push(DiffOp::Equal { old_index, new_index, len: old_len })
                }
                _ => runs.push(DiffOp::Replace { old_index, old_len, new_index, new_len }),
            }
            (old_index, new_index) = (old_index + old_len, new_index + new_len);
        }
    }
    runs
}

/// The positions of lines that occur once in each text, and in the same order in both.
fn unique_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut counts = FxHashMap::<&str, [usize; 2]>::default();
    for (side, lines) in [old, new].into_iter().enumerate() {
        lines.iter().for_each(|line| counts.entry(line).or_default()[side] += 1);
    }
    let [(old_at, old), (new_at, new)]: [(Vec<usize>, Vec<&str>); 2] = [old, new].map(|lines| {
        lines.iter().copied().enumerate().filter(|(_, line)| counts[line] == [1, 1]).unzip()
    });
    let runs = capture_diff_slices(Algorithm::Myers, &old, &new);
    let equal = runs.iter().filter(|run| run.tag() == DiffTag::Equal);
    let pairs = equal.flat_map(|run| run.old_range().zip(run.new_range()));
    pairs.map(|(old, new)| (old_at[old], new_at[new])).collect()
}
