//! Finds the waits and closures of a save in edited code, much as `diff` would.
//!
//! Only landmarks of one kind can pair, and a pair scores for each thing that the two have in common. The pairing that
//! keeps the order and scores most wins, so an edited line is still found between its neighbours. A line that is the
//! only one to say what it says is also followed when it moves. Where nothing tells several apart, their order does.

use gambol_bytecode::ClassId;
use gambol_bytecode::migration::Landmark;
use rustc_hash::FxHashMap;

use super::image::{Image, Spot};
use super::renames::Renames;
use crate::link::Program;

const SAME_KIND: u32 = 10;
const SAME_TEXT: u32 = 140;
/// What other text scores at most, by its share of the same words.
const SAME_WORDS: u32 = 100;
/// It counts for more than the line after, so that what may have been inserted on either side of a wait gets to run.
const SAME_LINE_BEFORE: u32 = 70;
const SAME_LINE_AFTER: u32 = 50;

/// An edited stretch with more pairs than this is matched by equal text alone.
const MOST_PAIRS: usize = 1 << 22;

/// The class that each landmark of each saved route has in a program, unless it is gone.
pub(super) struct Destinations(Vec<Vec<Option<ClassId>>>);

impl Destinations {
    pub fn new(image: &Image, program: &Program, renames: &Renames) -> Self {
        let (unit, mut found) = (program.unit(), Self(Vec::new()));
        for saved in &image.routes {
            let function = match saved.closure {
                Some(spot) => found.of(spot).map(|class| unit.classes[class].name.clone()),
                None => Some(renames.name(&saved.function)),
            };
            let route = function.and_then(|function| program.catalogue().routes.get(&function));
            let landmarks = route.map_or(&[][..], |&route| &unit.migration.routes[route].landmarks);
            let old: Vec<_> =
                saved.landmarks.iter().map(|it| Landmark { kind: renames.name(&it.kind), ..*it }).collect();
            let new: Vec<_> = landmarks.iter().map(|(_, landmark)| landmark).collect();
            let partners = partners(&Vec::from_iter(&old), &new);
            found.0.push(partners.into_iter().map(|partner| Some(landmarks[partner?].0)).collect());
        }
        found
    }

    pub fn of(&self, spot: Spot) -> Option<ClassId> {
        *self.0.get(spot.route as usize)?.get(spot.position as usize)?
    }
}

/// For each old landmark, the position of the new one that takes its place.
fn partners(old: &[&Landmark], new: &[&Landmark]) -> Vec<Option<usize>> {
    let head = old.iter().zip(new).take_while(|(was, is)| was == is).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(was, is)| was == is).count();
    let edited = pair_edited(&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let mut partners: Vec<_> = (0..head).map(Some).collect();
    partners.extend(edited.into_iter().map(|partner| Some(head + partner?)));
    partners.extend((new.len() - tail..new.len()).map(Some));
    bridge_deleted_waits(old, new, &mut partners);
    partners
}

fn pair_edited(old: &[&Landmark], new: &[&Landmark]) -> Vec<Option<usize>> {
    let twins = twins(old, new);
    if old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return twins;
    }
    // When `wait(1)` and `wait(2)` are tuned to `wait(2)` and `wait(3)`, each of the twins has a better match.
    let is_chance = |was: &Landmark, twin: &Landmark| {
        let own = score(was, twin);
        new.iter().any(|other| score(was, other) > own) && old.iter().any(|other| score(other, twin) > own)
    };
    let certain: Vec<_> =
        old.iter().zip(&twins).map(|(was, twin)| twin.filter(|&twin| !is_chance(was, new[twin]))).collect();
    let mut is_taken = vec![false; new.len()];
    certain.iter().flatten().for_each(|&twin| is_taken[twin] = true);
    let mut partners = best_in_order(old.len(), new.len(), |was, is| {
        if certain[was].map_or(!is_taken[is], |twin| twin == is) { score(old[was], new[is]) } else { 0 }
    });
    // The twins that are left over have moved.
    is_taken.fill(false);
    partners.iter().flatten().for_each(|&partner| is_taken[partner] = true);
    for (partner, twin) in partners.iter_mut().zip(twins) {
        *partner = partner.or(twin.filter(|&twin| !is_taken[twin]));
    }
    partners
}

/// For each old landmark, the new one with its text, if no other on either side has that.
fn twins(old: &[&Landmark], new: &[&Landmark]) -> Vec<Option<usize>> {
    let [in_old, in_new] = [old, new].map(|landmarks| {
        let mut only = FxHashMap::default();
        for (position, it) in landmarks.iter().enumerate() {
            only.entry((&it.kind, it.text)).and_modify(|only| *only = None).or_insert(Some(position));
        }
        only
    });
    old.iter().map(|it| (&it.kind, it.text)).map(|key| in_old[&key].and(*in_new.get(&key)?)).collect()
}

fn score(was: &Landmark, is: &Landmark) -> u32 {
    if was.kind != is.kind {
        return 0;
    }
    let (shared, all) = ((was.words & is.words).count_ones(), (was.words | is.words).count_ones());
    let own = if was.text == is.text { SAME_TEXT } else { SAME_WORDS * shared / all.max(1) };
    SAME_KIND
        + own
        + SAME_LINE_BEFORE * u32::from(was.before == is.before)
        + SAME_LINE_AFTER * u32::from(was.after == is.after)
}

/// For each row, its column in the pairing that keeps the order of both and has the greatest sum. A score of 0 forbids
/// a pair, and a tie goes to the earlier one.
fn best_in_order(rows: usize, columns: usize, score: impl Fn(usize, usize) -> u32) -> Vec<Option<usize>> {
    // The greatest sum for the rows and columns from these on.
    let mut best = vec![vec![0; columns + 1]; rows + 1];
    for row in (0..rows).rev() {
        for column in (0..columns).rev() {
            let paired = score(row, column) + best[row + 1][column + 1];
            best[row][column] = paired.max(best[row + 1][column]).max(best[row][column + 1]);
        }
    }
    let (mut partners, mut column) = (Vec::with_capacity(rows), 0);
    while partners.len() < rows && column < columns {
        let (row, gain) = (partners.len(), score(partners.len(), column));
        if gain > 0 && best[row][column] == gain + best[row + 1][column + 1] {
            partners.push(Some(column));
            column += 1;
        } else if best[row][column] == best[row][column + 1] {
            column += 1;
        } else {
            partners.push(None);
        }
    }
    partners.resize(rows, None);
    partners
}

/// A deleted wait can end as the one before it, if that is of its kind and has come to be followed by what followed it.
fn bridge_deleted_waits(old: &[&Landmark], new: &[&Landmark], partners: &mut [Option<usize>]) {
    let mut survivor = None;
    for (was, partner) in old.iter().zip(partners).filter(|(was, _)| was.is_wait()) {
        match (*partner, survivor) {
            (Some(is), _) => survivor = Some(is).filter(|&is| new[is].after != was.after),
            (None, Some(is)) if new[is].kind == was.kind && new[is].after == was.after => *partner = Some(is),
            (None, _) => {}
        }
    }
}
