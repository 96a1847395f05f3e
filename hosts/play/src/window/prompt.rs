//! The console's line editor.

use gambol::{Console, World};
use miniquad::KeyCode;

use crate::transcript::{Tone, Transcript};

/// How many rows Page Up and Page Down move.
const PAGE: usize = 8;

#[derive(Default)]
pub struct Prompt {
    pub is_open: bool,
    /// The line being typed, on each side of the cursor.
    pub before: String,
    pub after: String,
    /// How many rows the transcript is scrolled back.
    pub scroll: usize,
    /// The earlier lines of an input that is not finished.
    unfinished: String,
    history: Vec<String>,
    /// How many lines back in the history the current one came from.
    recalled: usize,
}

impl Prompt {
    pub fn marker(&self) -> &'static str {
        if self.unfinished.is_empty() { "> " } else { ". " }
    }

    /// Handles a key that is not a letter.
    pub fn press(&mut self, key: KeyCode, console: &mut Console, world: &mut World, transcript: &Transcript) {
        let Self { before, after, .. } = self;
        match key {
            KeyCode::Backspace => _ = before.pop(),
            KeyCode::Delete if !after.is_empty() => _ = after.remove(0),
            KeyCode::Left => before.pop().into_iter().for_each(|letter| after.insert(0, letter)),
            KeyCode::Right if !after.is_empty() => before.push(after.remove(0)),
            KeyCode::Home => after.insert_str(0, &std::mem::take(before)),
            KeyCode::End => before.push_str(&std::mem::take(after)),
            KeyCode::Up => self.recall(self.recalled + 1),
            KeyCode::Down => self.recall(self.recalled.saturating_sub(1)),
            KeyCode::PageUp => self.scroll += PAGE,
            KeyCode::PageDown => self.scroll = self.scroll.saturating_sub(PAGE),
            KeyCode::Tab => self.complete(console, world, transcript),
            KeyCode::Enter | KeyCode::KpEnter => self.submit(console, world, transcript),
            KeyCode::Escape => self.is_open = false,
            _ => {}
        }
    }

    fn recall(&mut self, lines_back: usize) {
        if let Some(index) = self.history.len().checked_sub(lines_back) {
            self.before = self.history.get(index).cloned().unwrap_or_default();
            self.after.clear();
            self.recalled = lines_back;
        }
    }

    /// Types as much as all suggestions share, and lists them if there are several.
    fn complete(&mut self, console: &Console, world: &World, transcript: &Transcript) {
        let input = format!("{}{}", self.unfinished, self.before);
        let suggestions = console.complete(world, &input, input.len());
        let Some(first) = suggestions.words.first() else { return };
        let is_shared = |&end: &usize| suggestions.words.iter().all(|word| word.starts_with(&first[..end]));
        let ends = first.char_indices().map(|(start, letter)| start + letter.len_utf8());
        let shared = &first[..ends.take_while(is_shared).last().unwrap_or(0)];
        self.before += shared.get(input.len() - suggestions.start..).unwrap_or_default();
        if suggestions.words.len() > 1 {
            transcript.add(Tone::Plain, &suggestions.words.join("  "));
        }
    }

    fn submit(&mut self, console: &mut Console, world: &mut World, transcript: &Transcript) {
        let line = std::mem::take(&mut self.before) + &std::mem::take(&mut self.after);
        transcript.add(Tone::Typed, &format!("{}{line}", self.marker()));
        self.unfinished += &format!("{line}\n");
        if !line.trim().is_empty() && self.history.last() != Some(&line) {
            self.history.push(line);
        }
        (self.recalled, self.scroll) = (0, 0);
        if Console::is_unfinished(&self.unfinished) {
            return;
        }
        match std::mem::take(&mut self.unfinished).trim() {
            ":quit" => self.is_open = false,
            input => match console.evaluate(world, input) {
                Ok(reply) => transcript.add(Tone::Plain, &reply.join("\n")),
                Err(error) => transcript.add(Tone::Error, &error.to_string()),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use KeyCode::{Backspace, Delete, End, Enter, Home, Left, Tab, Up};

    use super::*;
    use crate::window::tests::start;

    /// The transcript after each text has been typed and its keys pressed.
    fn session(typing: &[(&str, &[KeyCode])]) -> Vec<String> {
        let (mut world, mut console, transcript) = start("var treasure = 2\nvar treason = 0");
        let mut prompt = Prompt::default();
        for (text, keys) in typing {
            prompt.before += text;
            keys.iter().for_each(|&key| prompt.press(key, &mut console, &mut world, &transcript));
        }
        transcript.record().lines.iter().map(|(_, line)| line.clone()).collect()
    }

    #[test]
    fn lines_are_edited_recalled_and_continued() {
        let typing: [(&str, &[KeyCode]); 4] = [
            ("é1 +é2", &[Left, Backspace, Home, Delete]),
            ("", &[End, Enter, Up, Up]),
            (" *", &[Enter]),
            ("5", &[Enter]),
        ];
        assert_eq!(session(&typing), ["> 1 +2", "3", "> 1 +2 *", ". 5", "11"]);
    }

    #[test]
    fn tab_types_what_the_suggestions_share() {
        let lines = session(&[("tre", &[Tab]), ("u", &[Tab, Enter])]);
        assert!(lines[0].contains("treason") && lines[0].contains("treasure"), "{lines:?}");
        assert_eq!(lines[1..], ["> treasure", "2"]);
    }
}
