//! Knows which mod is running, and holds each to its budget of fuel for a step.
//!
//! It stands between the world and the back end, as the profiler does, so a program without mods pays nothing for it. A
//! mod is running while the innermost call from the world is of a function that the mod declares.
//!
//! The accounts are filled each time that the host enters the world, so they are no part of its state.

use std::sync::Arc;

use gambol_bytecode::{FunctionId, Id, PackageId, Table};

use crate::abi::Backend;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::link::Program;
use crate::machine::{Machine, Settings};

/// What a call from the world costs a mod besides its code, so that even empty hooks add up.
const FUEL_FOR_ENTERING: i64 = 10;

/// What a machine knows of its mods.
pub(crate) struct Mods {
    pub running: Option<PackageId>,
    pub most_entities: Option<usize>,
    budget: i64,
    /// One for each package, or none at all if mods have no budget.
    accounts: Box<[Account]>,
}

#[derive(Clone, Copy, Default)]
struct Account {
    left: i64,
    /// Whether what runs now is free, or is paid for by a call further out.
    is_covered: bool,
}

impl Mods {
    pub fn new(program: &Program, settings: &Settings) -> Self {
        let accounts = settings.mod_fuel.map_or(0, |_| program.unit().packages.len());
        Self {
            running: None,
            most_entities: settings.mod_entities,
            budget: settings.mod_fuel.and_then(|fuel| i64::try_from(fuel).ok()).unwrap_or(i64::MAX),
            accounts: vec![Account::default(); accounts].into(),
        }
    }

    #[inline]
    pub fn refill(&mut self) {
        self.accounts.fill(Account { left: self.budget, is_covered: false });
    }

    /// Lifts the budgets until the next refill. Starting and loading are not steps, and may take as long as they need.
    pub fn waive(&mut self) {
        self.accounts.iter_mut().for_each(|account| account.is_covered = true);
    }
}

/// A back end that keeps the [`Mods`] of each machine that calls it.
pub(crate) struct Warden {
    inner: Arc<dyn Backend>,
    /// The mod that declares each function, and whether that is the loop of a phase.
    owners: Table<FunctionId, Option<(PackageId, bool)>>,
}

impl Warden {
    /// `inner` itself, unless its program has a mod.
    pub fn around(inner: Arc<dyn Backend>) -> Arc<dyn Backend> {
        let unit = inner.program().unit();
        if !unit.packages.values().iter().any(|package| package.is_mod) {
            return inner;
        }
        let mut owners = Table::default();
        for function in unit.functions.values() {
            let package = unit.package_of(&function.name).filter(|&package| unit.packages[package].is_mod);
            owners.push(package.map(|package| (package, false)));
        }
        let roles = &inner.program().roles;
        let components = roles.update_order.iter().filter_map(|&class| roles.component(class));
        for phase in components.flat_map(|info| info.phases).flatten() {
            owners[phase.function].iter_mut().for_each(|(_, is_loop)| *is_loop = true);
        }
        Arc::new(Self { inner, owners })
    }
}

// SAFETY: every call that is made goes on to the inner back end as it is.
unsafe impl Backend for Warden {
    fn program(&self) -> &Program {
        self.inner.program()
    }

    unsafe fn call(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: *const u64,
        results: *mut u64,
    ) -> Outcome {
        // SAFETY: as the caller says. Only the loop of a phase is called twice, and that takes just a number.
        let call = |machine: &mut Machine| unsafe { self.inner.call(machine, function, arguments, results) };
        let owner = self.owners[function];
        let outer = std::mem::replace(&mut machine.mods.running, owner.map(|(package, _)| package));
        let must_pay = |package: PackageId| machine.mods.accounts.get(package.index()).is_some_and(|it| !it.is_covered);
        let outcome = match owner.filter(|&(package, _)| must_pay(package)) {
            Some((package, true)) => machine.charge_each_turn(package, call),
            Some((package, false)) => machine.charge(package, call),
            None => call(machine),
        };
        machine.mods.running = outer;
        outcome
    }
}

impl Machine {
    /// Runs `call` on no more fuel than the package has left, and takes what it spends from that.
    fn charge(&mut self, package: PackageId, call: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let left = self.mods.accounts[package.index()].left - FUEL_FOR_ENTERING;
        if left <= 0 {
            return Err(self.overdraw(package));
        }
        let (fuel, budget) = (self.fuel, self.fuel_budget);
        let is_short = left < fuel;
        if is_short {
            (self.fuel, self.fuel_budget) = (left, left);
        }
        let granted = self.fuel;
        self.mods.accounts[package.index()].is_covered = true;
        let outcome = call(self);
        let spent = (granted - self.fuel).max(0);
        self.mods.accounts[package.index()] = Account { left: left - spent, is_covered: false };
        (self.fuel, self.fuel_budget) = (fuel - spent, budget);
        match &self.unwinding {
            Some(fault) if is_short && fault.kind() == FaultKind::Fuel => Err(self.overdraw(package)),
            _ => outcome,
        }
    }

    /// The loop of a phase takes fresh fuel for each turn, so it is given one turn at a time.
    fn charge_each_turn(&mut self, package: PackageId, call: impl Fn(&mut Self) -> Outcome) -> Outcome {
        let (end, mut outcome) = (self.turns.end, Ok(()));
        while outcome.is_ok() && self.turns.next < end {
            let next = self.turns.next + 1;
            (self.turns.end, self.fuel) = (next, self.fuel_budget);
            outcome = self.charge(package, &call);
            self.turns.next = next;
        }
        if self.unwinding.as_ref().is_some_and(|fault| fault.kind() == FaultKind::Fuel && !fault.ends_callers()) {
            self.turns.next = end;
        }
        self.turns.end = end;
        outcome
    }

    /// Faults the mod's call. Whoever set that off has fuel of its own left, and goes on.
    #[cold]
    fn overdraw(&mut self, package: PackageId) -> Stop {
        self.mods.accounts[package.index()].left = 0;
        let (name, budget) = (&self.program.unit().packages[package].name, self.mods.budget);
        let message = format!("out of fuel: the mod `{name}` has spent its budget of {budget} for this step");
        let stop = self.raise(FaultKind::Fuel, String::new());
        self.unwinding.iter_mut().for_each(|fault| fault.confine_to(package, message.clone()));
        stop
    }
}
