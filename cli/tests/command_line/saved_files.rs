//! Files as people really save them.

use crate::Project;

const CLEAN: &str =
    "fn main() {\n    let caf\u{E9} = \"\"\"\n        a\n        b\n        \"\"\"\n    print(caf\u{E9})\n}\n";

#[test]
fn every_habit_of_saving_gives_the_same_result() {
    let windows = format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let variants = [
        CLEAN.to_owned(),
        windows.clone(),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("    ", "\t"),
        CLEAN.replace(" {\n", "\n{\n"),
        CLEAN.replace(")\n", ");\n").replace("}\n", "};\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replacen('\u{E9}', "e\u{301}", 1),
        format!("#!/usr/bin/env gambol\n{CLEAN}"),
    ];
    for bytes in variants.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        Project::with_main(bytes).gambol("run").prints("a\nb\n");
    }
}

#[test]
fn what_is_refused_gets_one_error_that_names_the_cause() {
    let mistakes: [(&[u8], _, _); 4] = [
        (b"fn main() {\r\n    print(\"caf\xE9\")\r\n}", "main.gam:2:15:", "Latin-1"),
        ("fn main() { print(“hi”) }".as_bytes(), "main.gam:1:19:", "curly quotes"),
        ("fn\u{A0}main() { }".as_bytes(), "main.gam:1:3:", "no-break space"),
        (b"f\0n\0", "main.gam:1:1:", "UTF-16"),
    ];
    for (bytes, place, cause) in mistakes {
        let outcome = Project::with_main(bytes).gambol("check --format short").ends(1, &[place, cause]);
        assert_eq!(outcome.err.lines().count(), 1, "{outcome:?}");
    }
}
