//! Scripts of random operations, whose expected output comes from doing the same to a plain Rust model.

pub mod collections;
pub mod entities;
pub mod heap;

/// A script under construction.
#[derive(Default)]
struct Script {
    statements: String,
}

impl Script {
    /// Adds a statement, which must print `lines`.
    fn run(&mut self, statement: &str, lines: impl IntoIterator<Item = String>) {
        self.statements.extend(["    ", statement, "\n"]);
        lines.into_iter().for_each(|line| self.statements.extend(["// out: ", &line, "\n"]));
    }

    /// Adds a statement that prints nothing, and makes the same change to the model.
    fn mirror(&mut self, statement: &str, change: impl FnOnce()) {
        self.run(statement, []);
        change();
    }

    /// Adds a statement that prints `expression`, which must come out as `value`.
    fn expect(&mut self, expression: &str, value: impl ToString) {
        self.run(&format!("print({expression})"), [value.to_string()]);
    }

    fn finish(self, declarations: &str) -> Vec<u8> {
        format!("// flags: --fuel 10000000\n{declarations}\n\ntask main() {{\n{}}}\n", self.statements).into()
    }
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}
