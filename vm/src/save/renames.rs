//! Follows `@was` from the names in a save to those in a program.

use gambol_bytecode::Unit;
use gambol_bytecode::migration::SHARED;
use rustc_hash::{FxHashMap, FxHashSet};

use super::image::Image;

/// How the name of a slot's class starts, after its `#`.
const SLOT_PREFIX: &str = "shared ";

/// From old paths to new ones.
pub(super) struct Renames<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> Renames<'a> {
    pub fn between(image: &'a Image, unit: &'a Unit) -> Self {
        let migration = &unit.migration;
        let mut renames = Self(FxHashMap::default());
        if !migration.modules.contains(&image.entry_module) && !migration.entry_module.is_empty() {
            renames.0.insert(&image.entry_module, &migration.entry_module);
        }
        // A program that had a `@was` may have used the old name for something else.
        let followed: FxHashSet<_> =
            image.renames.iter().map(|(old, new)| (renames.name(old), renames.name(new))).collect();
        let fresh = migration.renames.iter().filter(|it| !followed.contains(&(it.old.clone(), it.new.clone())));
        renames.0.extend(fresh.map(|rename| (&*rename.old, &*rename.new)));
        renames
    }

    /// What the member `name` of the owner that is now called `owner` has been renamed to.
    pub fn member(&self, owner: &str, name: &str) -> Option<&'a str> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(&*format!("{}.{name}", without_arguments(owner))).map(|new| last_segment(new))
    }

    /// The new form of the name of a type, class, global or prefab, with all the paths inside it.
    pub fn name(&self, saved: &str) -> String {
        if self.0.is_empty() {
            return saved.to_owned();
        }
        // `path` is the new form of the dotted path so far, and `outer` holds those that type arguments interrupted.
        let (mut result, mut path, mut outer) = (String::new(), String::new(), Vec::new());
        let mut lacks_module = false;
        for piece in saved.split_inclusive(['.', '<', '>', '(', ')', ',', '?', '@', '#']) {
            let word = piece.trim_end_matches(['.', '<', '>', '(', ')', ',', '?', '@', '#']);
            let (mark, segment) = (&piece[word.len()..], word.trim_start());
            result.push_str(&word[..word.len() - segment.len()]);
            path.push_str(segment);
            match (self.0.get(&*path), segment.split_at_checked(segment.find(' ').map_or(0, |space| space + 1))) {
                (Some(new), _) if !segment.is_empty() => {
                    let written = path.len() - segment.len();
                    // Only the rename of a module, or a move to another, changes more than the last segment.
                    let is_whole = !new.starts_with(&path[..written]) && result.ends_with(&path[..written]);
                    result.truncate(result.len() - if is_whole { written } else { 0 });
                    result.push_str(if is_whole { new } else { new.get(written..).unwrap_or(new) });
                    path = (*new).to_owned();
                }
                (_, Some((SLOT_PREFIX, name))) => {
                    result.extend([SLOT_PREFIX, self.member(SHARED, name).unwrap_or(name)])
                }
                (_, Some(("on ", message))) => result.extend(["on ", self.in_any_module(message).unwrap_or(message)]),
                _ => match lacks_module.then(|| self.in_any_module(&path)).flatten() {
                    Some(new) => {
                        path.replace_range(path.len() - segment.len().., new);
                        result.push_str(new);
                    }
                    None => result.push_str(segment),
                },
            }
            result.push_str(mark);
            lacks_module = mark == "@" || lacks_module && mark == ".";
            match mark {
                "." if path.len() < LONGEST_PATH => path.push('.'),
                "<" => outer.push(std::mem::take(&mut path)),
                ">" if segment != "-" => path = outer.pop().unwrap_or_default(),
                _ => path.clear(),
            }
        }
        result
    }

    /// The new last segment of a path that does not say its module, as the names of waits and handlers do not.
    fn in_any_module(&self, path: &str) -> Option<&'a str> {
        let ends_so = |old: &str| old.strip_suffix(path).is_some_and(|module| module.ends_with('.'));
        self.0.iter().filter(|(old, _)| ends_so(old)).min().map(|(_, new)| last_segment(new))
    }
}

/// No real path is longer, and a forged one must not take quadratic time.
const LONGEST_PATH: usize = 4096;

fn last_segment(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// `main.Tree.Node` for `main.Tree<int>.Node`.
pub(super) fn without_arguments(name: &str) -> String {
    match (name.find('<'), name.rfind('>')) {
        (Some(open), Some(close)) if open < close => [&name[..open], &name[close + 1..]].concat(),
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_inside_a_name_is_followed() {
        let pairs = [
            ("old", "game"),
            ("game.Orc", "game.Ogre"),
            ("game.Ogre.Mad", "game.Ogre.Angry"),
            ("game.Ogre.yell", "game.Ogre.roar"),
            ("game.Tree.Twig", "game.Tree.Leaf"),
            ("game.Hit", "game.Damage"),
            ("#shared.life", "#shared.hp"),
        ];
        let renames = Renames(pairs.into_iter().collect());
        for (saved, new) in [
            ("old.Orc.Mad.on enter#bg1@Orc.yell#2", "game.Ogre.Angry.on enter#bg1@Ogre.roar#2"),
            ("game.Tree<(int, old.Orc?)>.Twig", "game.Tree<(int, game.Ogre?)>.Leaf"),
            ("#var<fn(game.Orc) -> game.Orc>", "#var<fn(game.Ogre) -> game.Ogre>"),
            ("game.Orc.on Hit@wait#1", "game.Ogre.on Damage@wait#1"),
            ("#shared life<game.Orc>", "#shared hp<game.Ogre>"),
            ("other.Orc", "other.Orc"),
            ("game.Orchard", "game.Orchard"),
        ] {
            assert_eq!(renames.name(saved), new);
        }
    }
}
