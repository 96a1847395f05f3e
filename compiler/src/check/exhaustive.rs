//! Which values a list of patterns leaves out.
//!
//! The patterns form a table with a column for each part of the value. The first column is split by the cases
//! of its type, and each case goes on with just the rows that allow it. A case that ends with no rows is missing.

use super::typing::Typing;
use crate::hir::{Body, PatternId, PatternKind, Program, Type, TypeDefKind, TypeKind, Value};
use crate::limits::MAX_MATCH_STEPS;
use crate::stack::with_room;

/// The search stops once it has this many missing patterns.
pub(super) const MAX_MISSING: usize = 24;

/// The search took more than [`MAX_MATCH_STEPS`].
pub(super) struct TooComplex;

/// The patterns of one arm, last column first. `None` fits anything.
type Row = Vec<Option<PatternId>>;

/// A pattern that does not fit everything, and the rest of its row.
type Headed = (PatternId, Row);

/// A value that no row fits, as the text of a pattern for each column, last column first.
type Witness = Vec<String>;

/// One of the ways to be a value of some type.
struct Case {
    /// How a pattern for it starts.
    name: String,
    parts: Vec<Type>,
    /// For a run of integers, the first.
    start: i64,
}

struct Search<'a> {
    program: &'a Program,
    typing: Typing<'a>,
    body: &'a Body,
    steps_left: usize,
}

/// Patterns, as text, for the values of type `ty` that none of `patterns` fits.
pub(super) fn missing_patterns(
    program: &Program,
    typing: Typing,
    body: &Body,
    ty: Type,
    patterns: impl IntoIterator<Item = PatternId>,
) -> Result<Vec<String>, TooComplex> {
    let rows = patterns.into_iter().map(|pattern| vec![Some(pattern)]).collect();
    let witnesses = Search { program, typing, body, steps_left: MAX_MATCH_STEPS }.split(rows, &[ty])?;
    Ok(witnesses.into_iter().flatten().collect())
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooComplex)?;
        Ok(())
    }

    fn fits_anything(&self, cell: Option<PatternId>) -> bool {
        cell.map(|pattern| &self.body[pattern]).is_none_or(|pattern| match pattern.kind {
            PatternKind::Any | PatternKind::Bind(_) => true,
            PatternKind::Instance(inner) => self.typing.converts(pattern.ty, self.body[inner].ty),
            _ => false,
        })
    }

    fn missing(&mut self, rows: Vec<Row>, columns: &[Type]) -> Result<Vec<Witness>, TooComplex> {
        self.spend((rows.len() + 1) * (columns.len() + 1))?;
        if rows.is_empty() {
            Ok(vec![vec!["_".to_owned(); columns.len()]])
        } else if rows.iter().any(|row| row.iter().all(|&cell| self.fits_anything(cell))) {
            Ok(Vec::new())
        } else {
            with_room(|| self.split(rows, columns))
        }
    }

    fn split(&mut self, rows: Vec<Row>, columns: &[Type]) -> Result<Vec<Witness>, TooComplex> {
        let Some((&ty, rest)) = columns.split_last() else { return Ok(Vec::new()) };
        let (general, specific) = self.take_heads(rows)?;
        let cases = if specific.is_empty() && !general.is_empty() { None } else { self.cases(ty, &specific) };
        let Some(cases) = cases else {
            let mut witnesses = self.missing(general, rest)?;
            witnesses.iter_mut().for_each(|witness| witness.push("_".to_owned()));
            return Ok(witnesses);
        };
        self.spend(cases.len())?;
        let mut rows_by_case = vec![Vec::new(); cases.len()];
        for (head, row) in &specific {
            let (covered, parts) = self.covered_cases(*head, &cases);
            self.spend(covered.len() * columns.len())?;
            for rows in &mut rows_by_case[covered] {
                rows.push(row.iter().copied().chain(parts.iter().rev().copied().map(Some)).collect::<Row>());
            }
        }
        // What the general rows cover by themselves, they cover in every case.
        if rows_by_case.iter().any(Vec::is_empty) && self.missing(general.clone(), rest)?.is_empty() {
            return Ok(Vec::new());
        }
        let mut witnesses = Vec::new();
        for (case, mut rows) in cases.iter().zip(rows_by_case) {
            rows.extend(
                general.iter().map(|row| row.iter().copied().chain(case.parts.iter().map(|_| None)).collect::<Row>()),
            );
            let columns: Vec<_> = rest.iter().chain(case.parts.iter().rev()).copied().collect();
            witnesses
                .extend(self.missing(rows, &columns)?.into_iter().map(|witness| self.name_case(ty, case, witness)));
            if witnesses.len() > MAX_MISSING {
                break;
            }
        }
        Ok(witnesses)
    }

    /// Removes the first column, and parts the rows that fit anything there from the others. A row with
    /// alternatives there becomes one row for each.
    fn take_heads(&mut self, mut rows: Vec<Row>) -> Result<(Vec<Row>, Vec<Headed>), TooComplex> {
        let (mut general, mut specific) = (Vec::new(), Vec::new());
        while let Some(mut row) = rows.pop() {
            match row.pop().flatten().filter(|&head| !self.fits_anything(Some(head))) {
                None => general.push(row),
                Some(head) => match &self.body[head].kind {
                    PatternKind::Either(alternatives) => {
                        self.spend(alternatives.len() * (row.len() + 1))?;
                        rows.extend(
                            alternatives.iter().map(|&one| row.iter().copied().chain([Some(one)]).collect::<Row>()),
                        );
                    }
                    _ => specific.push((head, row)),
                },
            }
        }
        Ok((general, specific))
    }

    /// Every case of a type, or `None` if patterns like these cannot list them all.
    fn cases(&self, ty: Type, specific: &[Headed]) -> Option<Vec<Case>> {
        let program = self.program;
        let case = |name: &str, parts: Vec<Type>| Case { name: name.to_owned(), parts, start: 0 };
        Some(match program.types.kind(ty) {
            TypeKind::Bool => vec![case("false", Vec::new()), case("true", Vec::new())],
            TypeKind::Optional(inner) => vec![case("none", Vec::new()), case("", vec![inner])],
            TypeKind::Tuple(items) => vec![case("", items.to_vec())],
            TypeKind::Named(def, _) if program[def].kind == TypeDefKind::Enum => {
                let payload = |fields: &[_]| fields.iter().map(|&field| program.field_type(ty, field)).collect();
                let variants = program[def].variants.iter();
                variants.map(|variant| case(program.text(variant.header.name), payload(&variant.fields))).collect()
            }
            TypeKind::Int => {
                let mut runs: Vec<_> = specific.iter().filter_map(|&(head, _)| self.run_of(head)).collect();
                runs.sort_unstable();
                let extend = |next: i128, &(first, last): &(i64, i64)| {
                    (i128::from(first) <= next).then(|| next.max(i128::from(last) + 1))
                };
                runs.iter().try_fold(i128::from(i64::MIN), extend).filter(|&next| next > i128::from(i64::MAX))?;
                let mut starts: Vec<_> =
                    runs.iter().flat_map(|&(first, last)| [Some(first), last.checked_add(1)]).flatten().collect();
                starts.sort_unstable();
                starts.dedup();
                starts.into_iter().map(|start| Case { name: start.to_string(), parts: Vec::new(), start }).collect()
            }
            _ => return None,
        })
    }

    /// The first and last integer that a pattern fits.
    fn run_of(&self, pattern: PatternId) -> Option<(i64, i64)> {
        match self.body[pattern].kind {
            PatternKind::Equals(Value::Int(only)) => Some((only, only)),
            PatternKind::Range(Value::Int(first), Value::Int(end), inclusive) => {
                Some((first, end.checked_sub(i64::from(!inclusive))?)).filter(|(first, last)| first <= last)
            }
            _ => None,
        }
    }

    /// The positions of the cases that a pattern allows, and its patterns for their parts.
    fn covered_cases(&self, head: PatternId, cases: &[Case]) -> (std::ops::Range<usize>, Vec<PatternId>) {
        let (position, parts) = match &self.body[head].kind {
            PatternKind::Equals(Value::Bool(truth)) => (usize::from(*truth), Vec::new()),
            PatternKind::None => (0, Vec::new()),
            PatternKind::Some(inner) => (1, vec![*inner]),
            PatternKind::Tuple(items) => (0, items.clone()),
            PatternKind::Variant(position, payload) => (*position as usize, payload.clone()),
            _ => {
                let Some((first, last)) = self.run_of(head) else { return (0..0, Vec::new()) };
                let from = cases.partition_point(|case| case.start < first);
                return (from..cases.partition_point(|case| case.start <= last), Vec::new());
            }
        };
        (position..position + 1, parts)
    }

    /// Folds the columns of a case's parts into one pattern.
    fn name_case(&self, ty: Type, case: &Case, mut witness: Witness) -> Witness {
        let mut parts = witness.split_off(witness.len() - case.parts.len());
        parts.reverse();
        witness.push(match self.program.types.kind(ty) {
            TypeKind::Optional(_) => format!("{}{}", case.name, parts.concat()),
            _ if parts.is_empty() && !case.name.is_empty() => case.name.clone(),
            _ => format!("{}({})", case.name, parts.join(", ")),
        });
        witness
    }
}
