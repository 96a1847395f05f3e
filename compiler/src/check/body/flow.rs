//! Narrowing: what tests have shown about variables at the current place.
//!
//! The facts live in one table with a trail of changes, so a branch costs only as much as it changes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::hir::{Conversion, ExprId, ExprKind, LocalId, Type, TypeList};
use crate::source::Span;

/// New facts about variables, in order: the types that one is known to have, or `None` once it is assigned.
pub(super) type Changes = Vec<(LocalId, Option<TypeList>)>;

#[derive(Default)]
pub(super) struct Flow {
    /// The types that each narrowed variable is known to have; it reads as the first.
    narrowed: FxHashMap<LocalId, TypeList>,
    /// What each change replaced.
    trail: Changes,
    /// The reads that relied on narrowing, with what was known at the time.
    reads: FxHashMap<ExprId, (LocalId, TypeList)>,
    /// The declarations of the `var`s among those.
    relied_on: FxHashSet<Span>,
    seen: Hindsight,
    /// How many runs of [`Checker::out_of_order`] are around the current place.
    disorder: usize,
}

/// What a whole body does to its `var`s, which are named by where they are declared.
#[derive(Default)]
pub(super) struct Hindsight {
    /// Those that a lambda, `bg`, `defer` or branch mentions.
    shared: FxHashSet<Span>,
    /// The offsets at which each is assigned in code that is checked out of order, ascending.
    assigned_out_of_order: FxHashMap<Span, Vec<u32>>,
}

impl Flow {
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    fn set(&mut self, local: LocalId, known: Option<TypeList>) -> Option<TypeList> {
        match known {
            Some(known) => self.narrowed.insert(local, known),
            None => self.narrowed.remove(&local),
        }
    }

    pub fn apply(&mut self, changes: &[(LocalId, Option<TypeList>)]) {
        for (local, known) in changes {
            let before = self.set(*local, known.clone());
            if before != *known {
                self.trail.push((*local, before));
            }
        }
    }

    /// Takes back the changes since `mark`, and gives them.
    pub fn rewind(&mut self, mark: usize) -> Changes {
        let undone = self.trail.split_off(mark).into_iter().rev();
        let mut changes: Changes = undone.map(|(local, before)| (local, self.set(local, before))).collect();
        changes.reverse();
        changes
    }

    /// What holds now of the variables that have changed since `mark`, unless they are many. That keeps a loop with many
    /// `break`s linear.
    pub fn shown_since(&self, mark: usize) -> Option<Changes> {
        const MOST: usize = 64;

        let changed = self.trail.get(mark..).filter(|changed| changed.len() <= MOST)?;
        Some(changed.iter().map(|&(local, _)| (local, self.narrowed.get(&local).cloned())).collect())
    }

    /// Leaves code that may not have run: what it showed is dropped, and what it assigned stays unknown.
    pub fn leave_conditional(&mut self, mark: usize) -> Changes {
        if mark == self.trail.len() {
            return Changes::new();
        }
        let changes = self.rewind(mark);
        self.apply(&changes.iter().filter(|(_, known)| known.is_none()).cloned().collect::<Changes>());
        changes
    }

    /// Goes on with what holds after each of `branches`.
    pub fn merge(&mut self, branches: Vec<Changes>) {
        let count = branches.len();
        let common = |a: Option<TypeList>, b: Option<&TypeList>| {
            let (a, b) = a.zip(b)?;
            Some(a.iter().copied().filter(|ty| b.contains(ty)).collect::<TypeList>())
                .filter(|shared| !shared.is_empty())
        };
        let mut merged = FxHashMap::<LocalId, (Option<TypeList>, usize)>::default();
        for (local, known) in branches.into_iter().flat_map(FxHashMap::from_iter) {
            let (so_far, voters) = merged.entry(local).or_insert_with(|| (known.clone(), 0));
            (*so_far, *voters) = (common(so_far.take(), known.as_ref()), *voters + 1);
        }
        for (local, (known, voters)) in merged {
            let known = if voters == count { known } else { common(known, self.narrowed.get(&local)) };
            self.apply(&[(local, known)]);
        }
    }

    pub fn note_shared(&mut self, declaration: Span) {
        self.seen.shared.insert(declaration);
    }

    /// What the body turned out to do, if that may have made some narrowing unsound.
    pub fn hindsight(&mut self) -> Option<Hindsight> {
        let seen = &mut self.seen;
        let is_doubtful =
            |variable| seen.shared.contains(variable) || seen.assigned_out_of_order.contains_key(variable);
        self.relied_on.iter().any(is_doubtful).then(|| {
            seen.assigned_out_of_order.values_mut().for_each(|offsets| offsets.sort_unstable());
            std::mem::take(seen)
        })
    }
}

impl Checker<'_> {
    /// The fact that the variable which `subject` reads, if it reads one, has the type `ty`.
    pub(super) fn narrowing(&self, subject: ExprId, ty: Type) -> Changes {
        let ExprKind::Local(local) = self.body[subject].kind else { return Changes::new() };
        if self.is_shared_variable(local) || self.types.has_error(ty) {
            return Changes::new();
        }
        let present = self.types.inside_optional(self.body[local].ty).filter(|&inner| inner != ty);
        let mut known = self.flow.narrowed.get(&local).map_or_else(|| Vec::from_iter(present), |known| known.to_vec());
        if !known.contains(&ty) {
            let is_implied = known.iter().any(|&other| self.typing.converts(other, ty));
            known.insert(if is_implied { known.len() } else { 0 }, ty);
        }
        if self.typing.converts(self.body[local].ty, known[0]) {
            return Changes::new();
        }
        vec![(local, Some(known.into()))]
    }

    /// Whether something other than the current code could assign a variable.
    pub(super) fn is_shared_variable(&self, local: LocalId) -> bool {
        self.body[local].is_mutable && self.hindsight.shared.contains(&self.body[local].span)
    }

    /// Reads a variable as the type that it is known to have.
    pub(super) fn read_narrowed(&mut self, local: LocalId, span: Span) -> ExprId {
        let plain = self.read(local, span);
        let Some(known) = self.flow.narrowed.get(&local).cloned() else { return plain };
        if self.body[local].is_mutable {
            self.flow.relied_on.insert(self.body[local].span);
        }
        let narrowed = self.view(plain, known[0]);
        self.flow.reads.insert(narrowed, (local, known));
        narrowed
    }

    fn view(&mut self, mut value: ExprId, ty: Type) -> ExprId {
        let span = self.span(value);
        while let Some(inner) = self.types.inside_optional(self.ty(value)).filter(|_| self.ty(value) != ty) {
            value = self.add(ExprKind::Convert(Conversion::Unwrap, value), inner, span);
        }
        if self.ty(value) == ty { value } else { self.add(ExprKind::Convert(Conversion::Downcast, value), ty, span) }
    }

    /// `value` without the narrowing that its read relied on.
    pub(super) fn widened(&mut self, value: ExprId) -> ExprId {
        let Some(&(local, _)) = self.flow.reads.get(&value) else { return value };
        self.add(ExprKind::Local(local), self.body[local].ty, self.span(value))
    }

    /// `value`, read as whichever of the types that it is known to have `fits`.
    pub(super) fn viewed_to_fit(&mut self, value: ExprId, fits: impl Fn(&Self, Type) -> bool) -> ExprId {
        let Some((local, known)) = self.flow.reads.get(&value).cloned() else { return value };
        match known.iter().copied().chain([self.body[local].ty]).find(|&ty| fits(self, ty)) {
            Some(ty) if ty != self.ty(value) => {
                let plain = self.widened(value);
                self.view(plain, ty)
            }
            _ => value,
        }
    }

    pub(super) fn note_assignment(&mut self, local: LocalId, at: Span) {
        self.flow.apply(&[(local, None)]);
        if self.flow.disorder > 0 {
            self.flow.seen.assigned_out_of_order.entry(self.body[local].span).or_default().push(at.start);
        }
    }

    /// Runs `check` on code that may not run: what it shows is dropped, and what it assigns stays unknown.
    pub(super) fn conditionally<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.flow.mark();
        let outcome = check(self);
        self.flow.leave_conditional(mark);
        outcome
    }

    /// Runs `check` on the code at `span`, which does not run in the order in which it is checked: a loop, or operands
    /// that wait for the types of later ones. Nothing that it assigns is known when it begins.
    pub(super) fn out_of_order<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        self.forget_assigned_within(span);
        self.flow.disorder += 1;
        let outcome = check(self);
        self.flow.disorder -= 1;
        outcome
    }

    pub(super) fn forget_assigned_within(&mut self, span: Span) {
        if self.hindsight.assigned_out_of_order.is_empty() {
            return;
        }
        let is_assigned = |local: &&LocalId| {
            self.hindsight.assigned_out_of_order.get(&self.body[**local].span).is_some_and(|offsets| {
                offsets
                    .get(offsets.partition_point(|&offset| offset < span.start))
                    .is_some_and(|&offset| offset < span.end)
            })
        };
        let forgotten: Changes = self.flow.narrowed.keys().filter(is_assigned).map(|&local| (local, None)).collect();
        self.flow.apply(&forgotten);
    }
}
