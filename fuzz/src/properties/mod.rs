//! The properties. Each makes a file at random, and checks something of it that must hold for every such file.

mod bundles;
mod commands;
mod edits;
mod flaws;
mod saves;
mod scripts;
mod text;

use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, TestCaseError, TestError, TestRunner};

use crate::choices::{Cases, Choices, seeded};
use crate::{generate, models};

/// Something that must hold for every file of some kind.
pub struct Property {
    /// What the command line calls it.
    pub name: &'static str,
    /// The extension of its files.
    pub extension: &'static str,
    cases: Cases,
    check: fn(&[u8]) -> Result<(), String>,
}

/// A file for which a property does not hold.
pub struct Failure {
    /// The contents of the file.
    pub file: Vec<u8>,
    /// What went wrong.
    pub reason: String,
}

/// Every property.
pub const PROPERTIES: &[Property] = &[
    Property::of_scripts("programs", Cases(|choices| scripts::for_one_build(generate::core(choices).0, choices))),
    Property {
        name: "typing",
        extension: "gam",
        cases: Cases(|choices| generate::core(choices).0.into()),
        check: scripts::is_accepted,
    },
    Property::of_scripts("worlds", Cases(|choices| scripts::for_one_build(generate::world(choices).0, choices))),
    Property::of_scripts("mistakes", Cases(|choices| generate::mistaken(choices).0.into())),
    Property::of_scripts("collections", Cases(models::collections::generate)),
    Property::of_scripts("entities", Cases(models::entities::generate)),
    Property::of_scripts("heap", Cases(models::heap::generate)),
    Property { name: "saves", extension: "gam", cases: Cases(saves::generate), check: saves::check },
    Property { name: "reloads", extension: "txt", cases: Cases(saves::generate_reload), check: saves::check_reload },
    Property { name: "text", extension: "gam", cases: Cases(text::generate), check: text::check },
    Property { name: "edits", extension: "txt", cases: Cases(edits::generate), check: edits::check },
    Property { name: "commands", extension: "txt", cases: Cases(commands::generate), check: commands::check },
    Property { name: "bundles", extension: "gamb", cases: Cases(bundles::generate), check: bundles::check },
    Property { name: "flaws", extension: "gamb", cases: Cases(flaws::generate), check: flaws::check },
];

impl Property {
    const fn of_scripts(name: &'static str, cases: Cases) -> Self {
        Self { name, extension: "gam", cases, check: |file| scripts::check(&String::from_utf8_lossy(file)) }
    }

    /// The property of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        PROPERTIES.iter().find(|property| property.name == name)
    }

    /// Says why the property does not hold for `file`, if it does not. A panic is such a reason.
    pub fn check(&self, file: &[u8]) -> Result<(), String> {
        without_panic("it", || (self.check)(file))?
    }

    /// The file that `seed` gives.
    pub fn case(&self, seed: u64) -> Vec<u8> {
        self.cases.0(&mut Choices::from_seed(seed))
    }

    /// Makes the case of `seed` and gives it to `check`. If that refuses it, shrinks it in up to `trials` more.
    pub fn try_seed(&self, seed: u64, trials: u32, check: impl Fn(&[u8]) -> Result<(), String>) -> Result<(), Failure> {
        let config = Config { max_shrink_iters: trials, failure_persistence: None, ..seeded(seed) };
        let mut runner = TestRunner::new(config);
        let outcome = without_panic("the generator", || {
            let case = self.cases.new_tree(&mut runner).expect("a generator always gives a case");
            runner.run_one(case, |file| check(&file).map_err(TestCaseError::fail))
        });
        match outcome.unwrap_or_else(|reason| Err(TestError::Abort(reason.into()))) {
            Ok(_) => Ok(()),
            Err(TestError::Fail(reason, file)) => Err(Failure { file, reason: reason.to_string() }),
            Err(TestError::Abort(reason)) => Err(Failure { file: Vec::new(), reason: reason.to_string() }),
        }
    }
}

/// What `work` gives, or else the message of its panic, which is blamed on `culprit`.
fn without_panic<T>(culprit: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("{culprit} panicked: {}", message.unwrap_or_default())
    })
}
