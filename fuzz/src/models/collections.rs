//! Lists and maps against vectors, for items of several widths, as they grow, shrink and fill with holes.

use super::{Script, or_none};
use crate::choices::{Choices, Chooser};
use crate::language::types::listed;

/// A type of item: its name, the script's expression for item `n`, and how that prints.
type Item = (&'static str, &'static str, fn(usize) -> String);

const ITEMS: [Item; 5] = [
    ("int", "n", |n| n.to_string()),
    ("int", "n << 40", |n| ((n as i64) << 40).to_string()),
    ("(string, int)", "(\"item {n}\", n % 3)", |n| format!("(\"item {n}\", {})", n % 3)),
    ("ivec3", "ivec3(n % 2, 7, n / 2)", |n| format!("ivec3({}, 7, {})", n % 2, n / 2)),
    ("(ivec3, string?, bool)", "(ivec3(0, 0, n), if n % 2 == 0 { \"{n}\" } else { none }, true)", |n| {
        format!("(ivec3(0, 0, {n}), {}, true)", or_none(n.is_multiple_of(2).then(|| format!("\"{n}\""))))
    }),
];

/// How many different items there are, which is few enough for them to meet again.
const NUMBERS: usize = 90;

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let (mut script, key, value) = (Script::default(), choices.pick(&ITEMS), choices.pick(&ITEMS));
    if choices.one_in(2) {
        map(&mut script, choices, key, value)
    } else {
        list(&mut script, choices, value)
    }
    script.finish(&format!(
        "fn key(n: int) -> {} {{ {} }}\n\nfn item(n: int) -> {} {{ {} }}",
        key.0, key.1, value.0, value.1
    ))
}

fn list(script: &mut Script, choices: &mut Choices, (ty, _, show): Item) {
    let mut model: Vec<usize> = Vec::new();
    let whole = |items: &[usize]| format!("[{}]", listed(items.iter().copied().map(show)));
    script.run(&format!("let xs = List<{ty}>()"), []);
    choices.many("operation", 0..=50, |choices| {
        let (n, [i, j]) = (choices.below(NUMBERS), [(); 2].map(|()| choices.below(model.len().max(1))));
        match choices.below(if model.is_empty() { 5 } else { 13 }) {
            0 => script.mirror(&format!("xs.insert({i}, item({n}))"), || model.insert(i, n)),
            1 => script.mirror(&format!("for n in 0..{n} {{ xs.push(item(n)) }}"), || model.extend(0..n)),
            2 => script.expect("xs.pop()", or_none(model.pop().map(show))),
            3 => script.expect(&format!("xs.index_of(item({n}))"), or_none(model.iter().position(|&own| own == n))),
            4 => script.mirror("xs.reverse()", || model.reverse()),
            5 => script.expect(&format!("xs.remove_at({i})"), show(model.remove(i))),
            6 => script.expect(&format!("xs.swap_remove({i})"), show(model.swap_remove(i))),
            7 => script.mirror(&format!("xs[{i}] = item({n})"), || model[i] = n),
            8 => script.mirror(&format!("xs.swap({i}, {j})"), || model.swap(i, j)),
            9 => script.expect(&format!("xs.slice({}, {})", i.min(j), i.max(j)), whole(&model[i.min(j)..i.max(j)])),
            10 => script.mirror(&format!("xs.retain(|x| x != item({n}))"), || model.retain(|&own| own != n)),
            11 if model.len() < 200 => script.mirror("xs.extend(xs)", || model.extend_from_within(..)),
            _ => script.mirror("xs.clear()", || model.clear()),
        }
    });
    script.expect("xs", whole(&model));
}

fn map(script: &mut Script, choices: &mut Choices, (key_type, _, key): Item, (value_type, _, value): Item) {
    let mut model: Vec<(usize, usize)> = Vec::new();
    let put = |model: &mut Vec<(usize, usize)>, k, v| match model.iter_mut().find(|entry| entry.0 == k) {
        Some(entry) => entry.1 = v,
        None => model.push((k, v)),
    };
    script.run(&format!("var m = Map<{key_type}, {value_type}>()"), []);
    choices.many("operation", 0..=50, |choices| {
        let [k, n] = [(); 2].map(|()| choices.below(NUMBERS));
        let found = model.iter().find(|entry| entry.0 == k).map(|entry| value(entry.1));
        match choices.weighted([4, 4, 4, 4, 4, 2, 2, 1, 1].into_iter()) {
            0 => script.mirror(&format!("m[key({k})] = item({n})"), || put(&mut model, k, n)),
            1 => script.expect(&format!("m.get(key({k}))"), or_none(found)),
            2 => {
                model.retain(|entry| entry.0 != k);
                script.expect(&format!("m.remove(key({k}))"), or_none(found));
            }
            3 => {
                (k..n).for_each(|k| put(&mut model, k, k));
                script.run(&format!("for n in {k}..{n} {{ m[key(n)] = item(n) }}"), []);
            }
            4 => {
                model.retain(|entry| !(k..n).contains(&entry.0));
                script.run(&format!("for n in {k}..{n} {{ _ = m.remove(key(n)) }}"), []);
            }
            5 => script.expect("m.keys()", format!("[{}]", listed(model.iter().map(|entry| key(entry.0))))),
            6 => script.mirror(&format!("m.retain(|_, v| v != item({n}))"), || model.retain(|entry| entry.1 != n)),
            7 => script.run("m = m.copy()", []),
            _ => script.mirror("m.clear()", || model.clear()),
        }
    });
    let entries = listed(model.iter().map(|&(k, v)| format!("{}: {}", key(k), value(v))));
    script.expect("m", if model.is_empty() { "[:]".to_owned() } else { format!("[{entries}]") });
}
