//! The tables of `gambol run --profile`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use gambol::{Cost, World};

/// The costs of a world: for each component or class, and then for each hook, handler and task.
pub fn report(world: &World) -> String {
    let costs = world.profile();
    let mut owners = BTreeMap::<_, Cost>::new();
    for (owner, cost) in costs.iter().filter_map(|cost| Some((owner(&cost.name)?, cost))) {
        let sum = owners.entry(owner).or_default();
        (sum.time, sum.longest, sum.bytes) =
            (sum.time + cost.time, sum.longest.max(cost.longest), sum.bytes + cost.bytes);
    }
    let mut owners: Vec<_> = owners.iter().map(|(&name, cost)| (name, cost)).collect();
    owners.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
    let (total, frames) = (costs.iter().map(|cost| cost.time).sum(), world.frame());
    let mut text = format!("profile: {:.1} ms in scripts, over {frames} frames\n", milliseconds(total));
    let entries: Vec<_> = costs.iter().map(|cost| (cost.name.as_str(), cost)).collect();
    for (heading, rows) in [("component", owners), ("hook, handler or task", entries)] {
        if !rows.is_empty() {
            text += &format!("\n  share   total ms   ms a frame   longest ms     allocated   {heading}\n");
        }
        for (name, cost) in rows {
            let (time, longest) = (milliseconds(cost.time), milliseconds(cost.longest));
            let (share, each) = (100.0 * time / milliseconds(total), time / frames.max(1) as f64);
            let _ =
                writeln!(text, "{share:6.1}% {time:10.2} {each:12.4} {longest:12.3} {:>13}   {name}", size(cost.bytes));
        }
    }
    text
}

/// The `Ogre` of `Ogre.Idle.on enter` and of `bg in Ogre.roar`.
fn owner(title: &str) -> Option<&str> {
    title.split_once('.')?.0.rsplit(' ').next()
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn size(bytes: u64) -> String {
    match [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|&(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
}
