//! The server under edits, against a whole `check`.

use std::path::Path;
use std::time::Duration;

use crate::client::Client;
use crate::edit::{Edit, Kind};
use crate::measure::{Source, milliseconds, percentile, row};
use crate::typing::{self, Typist};

const FILES: usize = 25;
const IDLE: Duration = Duration::from_secs(3);

pub fn edits(dir: &Path, sources: &[Source], count: usize, check: Duration) -> anyhow::Result<()> {
    let mut client = typing::start_server(dir)?;
    for kind in Kind::ALL {
        let fitting: Vec<_> = sources.iter().filter_map(|source| Edit::of(kind, source)).collect();
        let chosen: Vec<_> = fitting.iter().step_by(fitting.len().div_ceil(FILES).max(1)).collect();
        let mut times = Vec::new();
        for edit in &chosen {
            times.extend(type_in(&mut client, edit, count.div_ceil(chosen.len()))?);
        }
        report_times(&client, kind.name(), times, check);
    }
    report_footprint(&client);
    Ok(())
}

pub fn given_edit(dir: &Path, edit: &Edit, count: usize, check: Duration) -> anyhow::Result<()> {
    let mut client = typing::start_server(dir)?;
    let times = type_in(&mut client, edit, count)?;
    report_times(&client, "the given edit", times, check);
    report_footprint(&client);
    Ok(())
}

fn type_in(client: &mut Client, edit: &Edit, count: usize) -> anyhow::Result<Vec<Duration>> {
    let mut typist = Typist::open(client, edit)?;
    Ok((0..count.div_ceil(2)).flat_map(|_| typist.type_and_remove()).collect())
}

fn report_times(client: &Client, name: &str, mut times: Vec<Duration>, check: Duration) {
    if times.is_empty() {
        return row(name, "no file has a place for it");
    }
    let (median, p95) = (percentile(&mut times, 50), percentile(&mut times, 95));
    let share = check.div_duration_f64(p95);
    let memory = process_figure(client, "VmRSS:")
        .map(|kb| format!("; then {} MB", kb / 1000))
        .unwrap_or_default();
    let (edits, median, p95) = (times.len(), milliseconds(median), milliseconds(p95));
    row(name, format!("median {median}, p95 {p95} of {edits}: 1/{share:.0} of check{memory}"));
}

/// Only Linux tells these figures of another process.
fn report_footprint(client: &Client) {
    let Some(peak) = process_figure(client, "VmHWM:") else { return };
    row("server peak", format!("{} MB", peak / 1000));
    let ticks = || -> Option<u64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", client.process.id())).ok()?;
        stat.rsplit(") ").next()?.split(' ').skip(11).take(2).map(|n| n.parse::<u64>().ok()).sum()
    };
    std::thread::sleep(Duration::from_millis(500));
    let before = ticks();
    std::thread::sleep(IDLE);
    if let Some((before, after)) = before.zip(ticks()) {
        row("server idle", format!("{} clock ticks of CPU in {IDLE:?}", after - before));
    }
}

fn process_figure(client: &Client, name: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).ok()?;
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
