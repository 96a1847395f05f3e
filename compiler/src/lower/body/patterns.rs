//! Patterns and `match`.
//!
//! Arms are tried one after another, so the code is linear in the patterns. Where the arms go by a dense set of
//! integers or variants, a `Switch` first skips to the earliest arm that can fit.

use gambol_bytecode::arithmetic::BinaryOp;
use gambol_bytecode::{BlockId, Exit, Reg, Regs, Scalar};

use super::BodyLowering;
use crate::hir::{Arm, Comparison, ExprId, PatternId, PatternKind, Type, Value};
use crate::stack::with_room;

/// With fewer keys than this, comparing them in turn is as fast as a `Switch`.
const FEWEST_SWITCH_KEYS: usize = 4;

/// How many cases a `Switch` may have for each key.
const CASES_PER_KEY: usize = 4;

impl BodyLowering<'_, '_> {
    pub(super) fn match_arms(&mut self, ty: Type, subject: ExprId, arms: &[Arm]) -> Regs {
        let value = self.expr(subject);
        let (result, after) = (self.code.registers_for(ty), self.code.new_block());
        // The last of these blocks is past all the arms, where no run gets.
        let starts: Vec<_> = (0..=arms.len()).map(|_| self.code.new_block()).collect();
        let shortcuts = self.switch_to_arms(&value, arms, &starts);
        for (position, arm) in arms.iter().enumerate() {
            let next = starts[position + 1];
            let mismatch = (position + 1 < arms.len()).then_some(next);
            self.code.enter(starts[position]);
            match shortcuts.get(position) {
                Some(&Some(key_fits)) => {
                    self.test_key(arm.pattern, &value, mismatch);
                    self.code.fall_into(key_fits);
                    self.destructure_payload(arm.pattern, &value, mismatch);
                }
                _ => self.destructure(arm.pattern, &value, mismatch),
            }
            if let Some(guard) = arm.guard {
                self.require(guard, next);
            }
            self.arm(arm.value, &result, after);
        }
        self.code.enter(after);
        result
    }

    /// Goes to the first arm that can fit. For each leading arm that a `Switch` enters past the test of its key, this
    /// gives the block at which it does.
    fn switch_to_arms(&mut self, value: &[Reg], arms: &[Arm], starts: &[BlockId]) -> Vec<Option<BlockId>> {
        let key = value.first().copied().filter(|&key| self.code.scalar_of(key) == Scalar::Int);
        let keyed: Vec<Vec<i64>> = arms.iter().map_while(|arm| self.keys(arm.pattern)).collect();
        let count = keyed.iter().flatten().count();
        let (lowest, highest) = (keyed.iter().flatten().min(), keyed.iter().flatten().max());
        let is_dense = |(_, (low, high)): &(Reg, (&i64, &i64))| high.abs_diff(**low) < (count * CASES_PER_KEY) as u64;
        let Some((key, (&lowest, &highest))) =
            key.zip(lowest.zip(highest)).filter(is_dense).filter(|_| count >= FEWEST_SWITCH_KEYS)
        else {
            self.code.jump(starts[0]);
            return Vec::new();
        };
        let otherwise = starts[keyed.len()];
        let mut cases = vec![otherwise; highest.abs_diff(lowest) as usize + 1];
        let shortcut = |arm: &Arm| self.can_skip_key(arm.pattern).then(|| self.code.new_block());
        let shortcuts: Vec<_> = arms[..keyed.len()].iter().map(shortcut).collect();
        for (position, keys) in keyed.iter().enumerate().rev() {
            for key in keys {
                cases[key.abs_diff(lowest) as usize] = shortcuts[position].unwrap_or(starts[position]);
            }
        }
        let lowest = self.code.int(lowest);
        let value = self.code.binary(BinaryOp::SubInt, key, lowest);
        self.code.exit(Exit::Switch { value, cases, otherwise });
        shortcuts
    }

    /// The values of the first cell for which a pattern may fit, if it lists them.
    fn keys(&self, pattern: PatternId) -> Option<Vec<i64>> {
        match &self.source.body[pattern].kind {
            PatternKind::Equals(Value::Int(key)) => Some(vec![*key]),
            PatternKind::Variant(position, _) => Some(vec![i64::from(*position)]),
            PatternKind::Either(alternatives) => {
                let each = alternatives.iter().map(|&alternative| with_room(|| self.keys(alternative)));
                Some(each.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    /// Whether a pattern with keys is its [key test](Self::test_key) and then the test of its payload.
    fn can_skip_key(&self, pattern: PatternId) -> bool {
        let body = self.source.body;
        let is_only_key = |&alternative: &PatternId| match &body[alternative].kind {
            PatternKind::Variant(_, payload) => payload.iter().all(|&part| matches!(body[part].kind, PatternKind::Any)),
            other => matches!(other, PatternKind::Equals(_)),
        };
        match &body[pattern].kind {
            PatternKind::Either(alternatives) => alternatives.iter().all(is_only_key),
            _ => true,
        }
    }

    /// Tests all of a pattern but the payload of a variant.
    fn test_key(&mut self, id: PatternId, value: &[Reg], mismatch: Option<BlockId>) {
        let pattern = &self.source.body[id];
        match (&pattern.kind, mismatch) {
            (PatternKind::Variant(position, _), Some(mismatch)) => {
                let fits = self.code.is_variant(self.source.concrete(pattern.ty), *position, value);
                self.code.require(fits, mismatch);
            }
            (PatternKind::Variant(..), None) => {}
            _ => self.destructure(id, value, mismatch),
        }
    }

    fn destructure_payload(&mut self, id: PatternId, value: &[Reg], mismatch: Option<BlockId>) {
        let body = self.source.body;
        if let PatternKind::Variant(position, parts) = &body[id].kind
            && !parts.iter().all(|&part| matches!(body[part].kind, PatternKind::Any))
        {
            let payload = self.code.payload(self.source.concrete(body[id].ty), *position, value);
            parts.iter().zip(payload).for_each(|(&part, member)| self.destructure(part, &member, mismatch));
        }
    }

    /// Binds the variables of a pattern and goes on if `value` fits, and else goes to `mismatch`.
    /// Without that block, the value is known to fit.
    pub(super) fn destructure(&mut self, id: PatternId, value: &[Reg], mismatch: Option<BlockId>) {
        let pattern = &self.source.body[id];
        let ty = self.source.concrete(pattern.ty);
        with_room(|| match pattern.kind {
            _ if self.code.lowering.is_refused() => {}
            PatternKind::Any => {}
            PatternKind::Bind(local) => self.bind(local, value),
            PatternKind::Equals(ref constant) => {
                self.require_comparison(Comparison::Equal, ty, value, constant, mismatch)
            }
            PatternKind::Range(ref low, ref high, is_inclusive) => {
                let below = if is_inclusive { Comparison::LessOrEqual } else { Comparison::Less };
                self.require_comparison(Comparison::GreaterOrEqual, ty, value, low, mismatch);
                self.require_comparison(below, ty, value, high, mismatch);
            }
            PatternKind::None => {
                if let Some(mismatch) = mismatch {
                    let (is_present, fits) = (self.code.is_present(value[0]), self.code.new_block());
                    self.code.branch(is_present, mismatch, fits);
                    self.code.enter(fits);
                }
            }
            PatternKind::Some(inner) => self.destructure_optional(inner, value, mismatch),
            PatternKind::Tuple(ref items) => {
                for (&item, member) in items.iter().zip(self.code.lowering.members(ty).iter()) {
                    self.destructure(item, &value[member.cells.clone()], mismatch);
                }
            }
            PatternKind::Variant(..) => {
                self.test_key(id, value, mismatch);
                self.destructure_payload(id, value, mismatch);
            }
            PatternKind::Instance(inner) => self.destructure_instance(ty, inner, value, mismatch),
            PatternKind::Either(ref alternatives) => {
                let fits = self.code.new_block();
                for (position, &alternative) in alternatives.iter().enumerate() {
                    let next = (position + 1 < alternatives.len()).then(|| self.code.new_block());
                    self.destructure(alternative, value, next.or(mismatch));
                    self.code.jump(fits);
                    self.code.enter(next.unwrap_or(fits));
                }
            }
        });
    }

    fn require_comparison(
        &mut self,
        comparison: Comparison,
        ty: Type,
        value: &[Reg],
        constant: &Value,
        mismatch: Option<BlockId>,
    ) {
        let Some(mismatch) = mismatch else { return };
        let (constant, ty) = (self.code.constant(constant, ty), self.code.lowering.type_id(ty));
        let holds = self.code.compare(comparison, ty, value, &constant);
        self.code.require(holds, mismatch);
    }

    fn destructure_optional(&mut self, inner: PatternId, value: &[Reg], mismatch: Option<BlockId>) {
        if let Some(mismatch) = mismatch {
            let is_present = self.code.is_present(value[0]);
            self.code.require(is_present, mismatch);
        }
        let pattern = &self.source.body[inner];
        if !matches!(pattern.kind, PatternKind::Any) {
            let ty = self.code.lowering.type_id(self.source.concrete(pattern.ty));
            let inside = self.code.inside(ty, value);
            self.destructure(inner, &inside, mismatch);
        }
    }

    fn destructure_instance(&mut self, from: Type, inner: PatternId, value: &[Reg], mismatch: Option<BlockId>) {
        let (program, pattern) = (self.source.program, &self.source.body[inner]);
        let to = self.source.concrete(pattern.ty);
        // A generic parameter may turn out to be an optional, which a test looks inside.
        if let Some(present) = program.types.inside_optional(from).filter(|_| from != to) {
            if let Some(mismatch) = mismatch {
                let is_present = self.code.is_present(value[0]);
                self.code.require(is_present, mismatch);
            }
            let ty = self.code.lowering.type_id(present);
            let inside = self.code.inside(ty, value);
            return with_room(|| self.destructure_instance(present, inner, &inside, mismatch));
        }
        match mismatch {
            Some(mismatch) if from != to && program.is_object(from) && program.is_object(to) => {
                let class = self.code.lowering.source_class(to);
                let fits = self.code.is_instance(value[0], class);
                self.code.require(fits, mismatch);
            }
            Some(mismatch) if from != to => self.code.jump(mismatch),
            _ => {}
        }
        if !matches!(pattern.kind, PatternKind::Any) {
            let narrowed = self.downcast(from, value, to);
            self.destructure(inner, &narrowed, mismatch);
        }
    }
}
