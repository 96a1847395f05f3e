//! Completion and `:help`, which ask the editor's questions about the next input.

use std::collections::HashSet;

use gambol_compiler::editor::Workspace;
use gambol_compiler::syntax::prompt_path;
use gambol_vm::World;

use super::{Console, ConsoleError, DIRECTIVES};

/// What can be typed at the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestions {
    /// The byte from which a suggestion replaces the input, up to the cursor.
    pub start: usize,
    /// The best come first.
    pub words: Vec<String>,
}

impl Console {
    /// What can be typed at the byte `cursor` of `input`.
    pub fn complete(&self, world: &World, input: &str, cursor: usize) -> Suggestions {
        let before = &input[..input.floor_char_boundary(cursor)];
        let matching = |start: usize, words: &mut dyn Iterator<Item = &str>| {
            let mut seen = HashSet::new();
            let words = words.filter(|word| word.starts_with(&before[start..]) && seen.insert(word.to_string()));
            Suggestions { start, words: words.map(str::to_owned).collect() }
        };
        match before.split_once(' ') {
            None if before.starts_with(':') => matching(0, &mut DIRECTIVES.iter().map(|it| it.0)),
            Some((word @ ":select", _)) => matching(word.len() + 1, &mut super::entity_names(world)),
            Some((word @ ":help", name)) => {
                let found = self.complete(world, name, name.len());
                Suggestions { start: word.len() + 1 + found.start, ..found }
            }
            _ if before.starts_with(':') => Suggestions::default(),
            _ => {
                let (mut workspace, path) = self.workspace(input);
                let found = workspace.complete(&path, before.len() as u32);
                let in_scope = found.items.iter().filter(|item| item.edit.is_none() && !item.label.starts_with('#'));
                let entities: Vec<_> =
                    super::entity_names(world).filter(|_| found.takes_entity_name).map(as_word).collect();
                let words = entities.iter().chain(in_scope.map(|item| &item.label));
                matching(found.replaced.start, &mut words.map(String::as_str))
            }
        }
    }

    pub(super) fn help(&mut self, world: &World, name: &str) -> Result<Vec<String>, ConsoleError> {
        self.forget_what_is_gone(world);
        let (mut workspace, path) = self.workspace("");
        let view = workspace.view();
        view.file(&path).and_then(|file| view.explain(file, name)).ok_or_else(|| {
            let known = self.complete(world, "", 0).words;
            let hint = super::did_you_mean(name, known.iter().map(String::as_str));
            ConsoleError::Refused(format!("nothing here is called `{name}`{hint}"))
        })
    }

    /// The package with `input` as its next module, and the path of that.
    fn workspace(&self, input: &str) -> (Workspace, String) {
        let mut package = self.package.clone();
        package.add_prompt(self.count + 1, input);
        (Workspace::new(Box::new(package), gambol_stdlib::MODULES), prompt_path(self.count + 1))
    }
}

/// `text` as one word of a command.
fn as_word(text: &str) -> String {
    let is_special = |letter: char| letter.is_whitespace() || "\\\"'$=#/".contains(letter);
    text.chars().flat_map(|letter| is_special(letter).then_some('\\').into_iter().chain([letter])).collect()
}
