//! A host whose API is stated as source, and calls and messages by name.

use gambol::internal::{Arguments, Duty, StatedHost};
use gambol::{
    Backend, Context, Dynamic, Entity, ErrorKind, Host, Log, Package, Pending, Settings, Spawn, WorldTag, lend,
};

use super::{compile, each_way, package};

const ENGINE: &str = "
    struct Hit { var at: vec2; var kind: Surface }
    enum Surface { Air, Water(depth: float) }
    message Died(score: int)
    extern fn note(hit: Hit, times: int = 2)
    extern task ask(question: string) -> bool
    extern let level: int
    abstract extern class Voice { var volume: float }
    extern class Sound : Voice { static fn play() -> Sound }
    extern component Tag { var text: string }
";

/// What the host has been given, as `Debug` shows it.
#[derive(Default)]
struct Heard(Vec<String>, Option<Pending<Dynamic>>);

fn host() -> Host {
    let mut host = Host::new();
    host.declare("engine", ENGINE).unwrap();
    let hear = |heard: &mut Heard, Arguments(all): Arguments| heard.0.push(format!("{all:?}"));
    for (duty, path) in [
        (Duty::Function, "engine.note"),
        (Duty::Set, "engine.Voice.volume"),
        (Duty::Set, "engine.Tag.text"),
        (Duty::Broadcast, "engine.Died"),
    ] {
        host.bind(duty, path, hear).unwrap();
    }
    host.bind(Duty::Get, "engine.level", || 7).unwrap();
    host.bind(Duty::Function, "engine.Sound.play", || Dynamic::Handle(9)).unwrap();
    host.bind(Duty::Task, "engine.ask", |heard: &mut Heard, it: Pending<Dynamic>, _: &str| heard.1 = Some(it)).unwrap();
    host.bind(Duty::Add, "engine.Tag", |heard: &mut Heard, _: Entity| heard.0.push("added".into())).unwrap();
    host
}

#[test]
fn closures_get_the_values_that_were_declared() {
    let source = r#"import engine
        task main() {
            engine.note(engine.Hit(vec2(1, 2), engine.Surface.Water(0.5)))
            engine.Sound.play().volume = float(engine.level)
            broadcast(engine.Died(3))
            let answer = engine.ask("again?")
            print(answer)
        }"#;
    each_way(&host(), source, |rig| {
        let mut heard = Heard::default();
        lend(&mut heard, || rig.world.start_main());
        let hit =
            r#"[Struct([("at", Vector([1.0, 2.0])), ("kind", Variant("Water", [("depth", Float(0.5))]))]), Int(2)]"#;
        assert_eq!(heard.0, [hit, "[Handle(9), Float(7.0)]", r#"[Struct([("score", Int(3))])]"#]);
        assert_eq!(rig.world.complete(heard.1.unwrap(), Dynamic::Int(1)).unwrap_err().kind(), ErrorKind::Mismatch);
        rig.world.complete(heard.1.unwrap(), Dynamic::Bool(true)).unwrap();
        assert_eq!(rig.said(), ["true"]);
    });
}

#[test]
fn binding_refuses_what_was_not_declared() {
    let mut host = host();
    let refusals = [
        host.bind(Duty::Function, "engine.not", || ()),
        host.bind(Duty::Set, "engine.level", |_: i64| ()),
        host.bind(Duty::Function, "engine.ask", |_: Arguments| ()),
        host.bind(Duty::Get, "engine.level", || 1.5),
        host.bind(Duty::Function, "engine.note", |_: Dynamic| ()),
        host.bind(Duty::Remove, "engine.Sound", |_: Entity| ()),
        host.bind(Duty::Remove, "engine.Tag", |_: &mut Context, _: Entity| ()),
        host.bind(Duty::Send, "engine.Hit", |_: Arguments| ()),
    ];
    assert_eq!(
        refusals.map(|refusal| refusal.unwrap_err().to_string()),
        [
            "the host's declarations lack `engine.not`; they have `engine.note`",
            "the host's declarations lack a way to write `engine.level`; they have a way to read `engine.level`",
            "`engine.ask` is a task, not a function",
            "the closure for a way to read `engine.level` does not fit its declaration",
            "the closure for `engine.note` does not fit its declaration",
            "no `extern component` is declared as `engine.Sound`",
            "this hook of `engine.Tag` takes a `Context`, but runs where no script can",
            "no message is declared as `engine.Hit`",
        ]
    );
    let report = host.declare("audio", "\nextern fn beep(pitch: Hertz)").unwrap_err().to_string();
    assert!(report.contains("audio.gam:2") && !host.declarations().contains_key("audio"), "{report}");
    for path in ["", "a..b", "a/b", "fn", "std.audio"] {
        assert!(host.declare(path, "").unwrap_err().to_string().contains("cannot name a module"), "{path}");
    }
}

#[test]
fn a_program_built_against_other_declarations_is_refused() {
    let main = "import engine\nfn use(hit: engine.Hit) { engine.note(hit) }";
    for (from, to, complaint) in [
        ("times: int = 2", "times: string = \"\"", "`fn(Hit, string)`, but this host has it as `fn(Hit, int)`"),
        (", times: int = 2", "", "`fn(Hit)`, but this host has it as `fn(Hit, int)`"),
        ("depth: float", "depth: string", "the members of `Hit` differ"),
        ("score: int", "points: int", "the host listens for another `engine.Died`"),
    ] {
        let package = Package::from_sources([("main.gam", main), ("engine.gam", &ENGINE.replace(from, to))]);
        let refusal = host().link(compile(&host(), &package), Backend::Auto, &Settings::default()).err().unwrap();
        assert!(refusal.to_string().contains(complaint), "{refusal}");
    }
}

#[test]
fn the_host_calls_and_sends_by_name() {
    let source = r#"
        message Heal(amount: int)
        component Health { on Heal(heal) { print(heal.amount) } }
        fn join(first: string, second: float) -> string { "{first} {second}" }
        fn nothing() {}
        fn adder(n: int) -> fn(int) -> int { |m| n + m }
        fn twice(f: fn(int) -> int) -> int { f(f(0)) }
        task later() { wait(1) }
    "#;
    each_way(&Host::new(), source, |rig| {
        let (world, text) = (&mut rig.world, |text: &str| Dynamic::Text(text.to_owned()));
        assert_eq!(world.call_by_name("join", &[text("a"), Dynamic::Float(0.5)]), Ok(text("a 0.5")));
        assert_eq!(world.call_by_name("nothing", &[]), Ok(Dynamic::None));
        assert!(matches!(world.call_by_name("later", &[]), Ok(Dynamic::Task(task)) if !world.is_done(task)));
        let refusal = world.call_by_name("join", &[text("a")]).unwrap_err().to_string();
        assert_eq!(refusal, "`join` takes 2 arguments, and is given 1");
        let refusal = world.call_by_name("join", &[text("a"), text("b")]).unwrap_err().to_string();
        assert!(refusal.starts_with("argument 2 of `join`"), "{refusal}");

        let Ok(Dynamic::Function(adder)) = world.call_by_name("adder", &[Dynamic::Int(2)]) else {
            panic!("no function")
        };
        world.collect_garbage();
        assert_eq!(adder.call(world, &[Dynamic::Int(5)]), Ok(Dynamic::Int(7)));
        assert_eq!(adder.call(world, &[]).unwrap_err().to_string(), "the callback takes 1 argument, and is given 0");
        assert_eq!(world.call_by_name("twice", &[Dynamic::Function(adder)]), Ok(Dynamic::Int(4)));

        let entity = world.spawn(Spawn::new().with("Health")).unwrap();
        let heal = |amount| Dynamic::Struct(vec![("amount".to_owned(), amount)]);
        world.send_by_name(entity, "Heal", &heal(Dynamic::Int(1))).unwrap();
        world.broadcast_by_name("main.Heal", &heal(Dynamic::Int(2))).unwrap();
        assert_eq!(world.broadcast_by_name("Heal", &heal(text("a"))).unwrap_err().kind(), ErrorKind::Mismatch);
        assert_eq!(world.broadcast_by_name("Hurt", &heal(text("a"))).unwrap_err().kind(), ErrorKind::Unknown);
        assert_eq!(rig.said(), ["1", "2"]);
    });
}

#[test]
fn a_function_can_tell_which_world_calls_it() {
    let (mut host, mut settings) = (Host::new(), Settings::default());
    host.module("engine").function("which()", |WorldTag(tag): WorldTag| tag);
    let bundle = compile(&host, &package("import engine\nlet own = engine.which()\nfn which() -> int { own }"));
    let program = host.link(bundle, Backend::Interpreter, &settings).unwrap();
    for tag in [3, 4] {
        settings.tag = tag;
        let mut world = program.start(&settings, Log::new()).unwrap();
        assert_eq!(world.call_by_name("which", &[]), Ok(Dynamic::Int(tag as i64)));
    }
}
