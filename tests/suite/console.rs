//! The console, and the command form there and in `.cues` files.

use gambol::{
    Backend, Bundle, CompileOptions, Console, ConsoleError, Format, LinkError, Package, Program, Settings, World,
};

use crate::recorder::Recorder;

const GAME: &str = r#"
    import rules
    enum Mood { Calm, Cross }
    /// Takes the blows.
    component Health { var hp = 10; state Well { } }
    interface Item { }
    class Crate<T> : Item { let inside: T }
    private var gold = 2
    var items: List<Item> = []
    var hook: fn() -> int = || 0
    /// Adds to the hoard.
    fn give(coins: int, times: int = 1) -> int { gold += coins * times; gold }
    fn feel(mood: Mood) { print(mood) }
    fn tint(with: color) { print(with) }; task say(line: string) { print(line); wait_frames(2) }
    task main() {
        let boss = spawn (name: "boss") { Health() }
        spawn (name: "cub {{", parent: boss) { }
        wait(1)
    }"#;

fn package() -> Package {
    let game = GAME.replace("{{", "\\{");
    Package::from_sources([("main.gam", &*game), ("rules.gam", "fn twice(n: int) -> int { 2 * n }")])
}

fn link(bundle: Bundle) -> Result<Program, LinkError> {
    Program::link(bundle, Backend::Auto, &Settings::default())
}

struct Session {
    console: Console,
    world: World,
    recorder: Recorder,
}

impl Session {
    fn new() -> Self {
        let package = package();
        let (program, recorder) =
            (link(package.compile(CompileOptions::default()).unwrap().bundle), Recorder::default());
        let mut world = program.unwrap().start(&Settings::default(), recorder.clone()).unwrap();
        world.start_main();
        Self { console: Console::new(package, &world, link), world, recorder }
    }

    /// What the inputs print and reply, with `|` between lines.
    #[track_caller]
    fn says(&mut self, inputs: &[&str]) -> String {
        let mut lines = Vec::new();
        for input in inputs {
            let reply =
                self.console.evaluate(&mut self.world, input).unwrap_or_else(|error| panic!("{input}: {error}"));
            lines.extend(self.recorder.take().printed.lines().map(str::to_owned).chain(reply));
        }
        lines.join("|")
    }

    /// Checks that `input` is an error with `words` in it, and changes nothing.
    #[track_caller]
    fn refuses(&mut self, input: &str, words: &str) -> ConsoleError {
        let before = self.world.hash();
        let error = self.console.evaluate(&mut self.world, input).expect_err(input);
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!((self.world.hash(), self.recorder.take().faults.len()), (before, 0));
        error
    }
}

#[test]
fn statements_run_once_and_their_variables_last() {
    let mut session = Session::new();
    assert_eq!(session.says(&["if gold > 1 { 8 } else { 9 }", "if gold > 1 { give(0) } else { print(1) }"]), "8");
    assert_eq!(session.says(&["let a = give(1)", "var n = a + 1; n += 1; print(n)", "n * 2", "gold"]), "5|10|3");
    assert_eq!(
        session.says(&["let (x, y) = (n, \"y\")", "let n = \"again {n}\"", "(x, y, n)"]),
        "(5, \"y\", \"again 5\")"
    );
    assert_eq!(session.says(&["for i in 0..2 {\n print(rules.twice(i))\n}", "twice(4)", "// nothing", ""]), "0|2|8");
    assert_eq!(
        session.says(&["import std.ease", "fn half(x: float) -> float { x / 2 }", "half(ease.linear(1))"]),
        "0.5"
    );
}

#[test]
fn what_an_input_leaves_in_the_world_outlasts_it() {
    let mut session = Session::new();
    assert_eq!(session.says(&["hook = || give(5)", "items.push(Crate(1.5))", "say(\"a\"); say(\"b\")", "1"]), "a|1");
    assert_eq!(session.says(&[":step 2", "hook()", "items", "frame()"]), "b|7|[Crate]|2");
}

#[test]
fn statements_can_follow_declarations_in_one_input() {
    let mut session = Session::new();
    assert_eq!(session.says(&["fn one() -> int { 1 }; one()", "import std.ease\nease.linear(2)"]), "1|2.0");
    assert_eq!(
        session.says(&["let n = 3\nstruct Pair { let a = n }\nlet (p, q) = (Pair(), one())\np.a + q", "q"]),
        "4|1"
    );
    session.refuses("fn two() -> int { 2 }; two(", "error");
    session.refuses("fn two( -> int { 2 }", "parameter");
    session.refuses("two()", "`two`");
}

#[test]
fn a_variable_cannot_overtake_a_wait_before_it() {
    let mut session = Session::new();
    session.refuses("say(\"a\"); let n = gold; print(n)", "what stands before a `let` or `var`");
    assert_eq!(session.says(&["give(1); let n = gold; say(\"a\"); print(n)", ":step 2"]), "3|a|3");
    let fault = session.refuses("fault(\"here\")", "at the input (<console 3>:1:1)");
    assert!(!fault.to_string().contains('#'), "{fault}");
}

#[test]
fn a_second_console_keeps_what_its_inputs_leave() {
    let mut session = Session::new();
    session.says(&["class A { }; class B { }; class C { }"]);
    session.console = Console::new(package(), &session.world, link);
    assert_eq!(session.says(&["hook = || 4", "gold", "hook()"]), "2|4");
}

#[test]
fn an_error_changes_nothing() {
    let mut session = Session::new();
    session.says(&["var n = 1"]);
    assert!(matches!(session.refuses("n = 2; nope()", "<console 2>:1:8"), ConsoleError::Compile(_)));
    session.refuses("let m = (n", "error");
    let fault = session.refuses("n = 3; give(9); spawn { Health() }; let m = [n][1]", "out of range");
    assert!(matches!(fault, ConsoleError::Fault(_)));
    session.refuses("give(9); fault(\"late\")", "late");
    session.refuses("m", "`m`");
    assert_eq!(session.says(&["(n, gold)"]), "(1, 2)");
}

#[test]
fn loading_a_save_does_not_run_the_last_input_again() {
    let mut session = Session::new();
    let save = session.world.save().unwrap();
    session.says(&["give 5"]);
    session.world.load(&save).unwrap();
    assert_eq!(session.says(&["gold"]), "2");
}

#[test]
fn the_consoles_own_commands_do_what_they_say() {
    let mut session = Session::new();
    assert_eq!(session.says(&[":entities"]), "Entity(#1 boss): Health (Well)|  Entity(#2 cub {): ");
    assert_eq!(
        session.says(&[":step 30", ":tasks"]),
        "a task waits for 0.500 s more of game time|  at main (main.gam:18:9)"
    );
    assert_eq!(
        session.says(&[":select boss", "entity.get<Health>()!.hp", ":select cub {", "entity.name()"]),
        "10|cub {"
    );
    assert_eq!(session.says(&[":step", "frame()", ":step 40", ":tasks"]), "31|no task is waiting");
    assert_eq!(session.says(&[":help give"]), "fn give(coins: int, times: int = 1) -> int|Adds to the hoard.");
    assert!(session.says(&[":help Health"]).contains("Takes the blows.|  var hp: int"));
    assert!(session.says(&[":help List.push"]).contains("fn push("));
    assert!(session.says(&[":help"]).contains(":select NAME"));
    session.refuses(":select bos", "did you mean `boss`?");
    session.refuses(":help giv", "did you mean `give`?");
    session.refuses(":step many", "a number");
    session.refuses(":task", "did you mean `:tasks`?");
}

#[test]
fn functions_can_be_called_as_commands() {
    let mut session = Session::new();
    assert_eq!(
        session.says(&["let n = 4", "give $n", "give -1 times=2", "feel Cross", "frame", "n - 1"]),
        "6|4|Cross|0|3"
    );
    assert_eq!(session.says(&["say \"n is $n\"", "bg say don't", "say is", "max 1 2.5"]), "n is 4|don't|is|2.5");
    session.refuses("give lots", "`int` is needed here, and the word `lots` is not one");
    session.refuses("give n", "write `$n`");
    session.refuses("feel Cros", "did you mean `Cross`?");
    session.refuses("say $n", "`string`");
    session.refuses("say a b", "takes 1 argument");
    session.refuses("say \"open", "never closed");
    assert_eq!(
        session.says(&["give -0x2", "tint #FF0000", "tint #00ff0000"]),
        "2|color(1.0, 0.0, 0.0, 1.0)|color(0.0, 1.0, 0.0, 0.0)"
    );
    for bad in ["give 0x+1", "tint #FF000", "tint #+1+1+1", "tint #ééé"] {
        session.refuses(bad, "is not one");
    }
}

#[test]
fn a_word_for_a_variant_ignores_case_unless_that_leaves_a_doubt() {
    let mut session = Session::new();
    session.says(&["enum Way { NorthWest, Up, UP }\nfn go(way: Way) { print(way) }"]);
    assert_eq!(session.says(&["go north_west", "go Way.NORTHWEST", "go Up", "go UP"]), "NorthWest|NorthWest|Up|UP");
    session.refuses("go up", "is not one");
}

#[test]
fn a_bare_dotted_name_calls_a_function_and_shows_anything_else() {
    let mut session = Session::new();
    assert_eq!(
        session.says(&[":select boss", "entity.name", "Mood.Calm", "entity.destroy", ":entities"]),
        "boss|Calm|there are no entities"
    );
}

#[test]
fn an_object_is_shown_with_its_fields() {
    let mut session = Session::new();
    assert_eq!(
        session.says(&["find(\"boss\")!.get<Health>()", "Crate(\"a\")", "let h: Health? = none; h"]),
        "Health(hp: 10)|Crate(inside: \"a\")|none"
    );
    let classes = "class Own { var a = 1; fn to_string() -> string { \"own\" } }\nclass Ring { var next: Ring?; private var n = 2 }";
    assert_eq!(session.says(&[classes, "Own()", "let r = Ring(none); r.next = r; r"]), "own|Ring(next: Ring, n: 2)");
}

#[test]
fn a_mistake_in_a_command_gets_advice_that_a_command_can_follow() {
    let mut session = Session::new();
    session.refuses("say Good morning", "straight quotes");
    session.refuses("say E=mc2", "holds `=` in quotes");
    session.refuses("say $gold", "in double quotes");
    session.refuses("say *sigh* well", "read as code");
    session.refuses("gold -1", "read as a command");
    session.refuses("help", "`:help`");
}

#[test]
fn input_goes_on_while_something_is_open() {
    for open in ["if true {", "give(1,", "let a =", "1 +", "\"\"\"text", "/* note", "say a \\"] {
        assert!(Console::is_unfinished(open), "{open}");
    }
    for whole in ["if true { }", "say :-(", "say don't", "print(\"{", "}", "var a: List<int>", ":select a{", ""] {
        assert!(!Console::is_unfinished(whole), "{whole}");
    }
}

#[test]
fn completion_knows_names_members_words_and_entities() {
    let mut session = Session::new();
    session.says(&["let hero = find(\"boss\")!", "fn greet(who: Entity?) { }"]);
    for (input, start, word) in [
        ("giv", 0, "give"),
        ("print(her", 6, "hero"),
        ("hero.get<Health>()!.h", 20, "hp"),
        ("feel Cr", 5, "Cross"),
        ("give $gol", 6, "gold"),
        ("greet b", 6, "boss"),
        ("greet who=c", 10, "cub\\ {"),
        ("bg sa", 3, "say"),
        (":sel", 0, ":select"),
        (":select b", 8, "boss"),
        (":help Hea", 6, "Health"),
    ] {
        let found = session.console.complete(&session.world, input, input.len());
        assert_eq!((found.start, found.words.first().map(String::as_str)), (start, Some(word)), "{input}: {found:?}");
    }
}

#[test]
fn mistakes_in_cues_are_reported_at_their_words() {
    let cues = "and say a\nsay\ngive 1.5\nsay(\"a\")\nsing loud\nsay 'a'b\nbg\nsay $nobody\nsame\nif x\nbg and say a\nbg say a\nand say b";
    let game = "task say(line: string) { }\nfn give(coins: int) { }";
    let files = [
        ("main.gam", game),
        ("a.gam", "fn same() { }"),
        ("b.gam", "fn same() { }"),
        ("intro.cues", cues),
        ("act 1.cues", ""),
    ];
    insta::assert_snapshot!(Package::from_sources(files).check().render(Format::Short));
}

#[test]
fn the_entry_file_may_import_for_its_cues_alone() {
    let files = [("main.gam", "import std.ease\ntask main() { intro() }"), ("intro.cues", "ease.linear 1")];
    assert_eq!(Package::from_sources(files).check().render(Format::Short), "");
}
