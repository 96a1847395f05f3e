//! Each rule refuses a unit that breaks only that rule.

use crate::world::*;
use crate::*;

/// A valid unit with one of everything, to be broken by the tests.
const TEXT: &str = "
    interface Named
    interface Usable : Named
    abstract Part
    class Health : Part, Usable
        var sibling: Health?
        var state: Idle?
        let hp: Hp
        let id: int
        name = Health.name
    class Idle
    class Hp : Part
        var changed: bool
        var value: int
    class Draft
        var id: int?
    abstract Frame
    interface Body
    class Empty
    method Named name() -> int
    method Body start() -> Frame?
    method Frame resume() -> Frame?
    method Frame cancel()
    global let limit: int = zero
    import prefab_build(List<Draft>, List<Part>)
    import print(string)
    fn Health.name(this: Health) -> int
        id: int = GetField(id) this @1
        Return id
    fn zero() -> int
        zero: int = Const(zero)
        Return zero
    fn hook(this: Part)
        Return
    fn waits(this: Health) -> Frame?
        ended: Frame? = Const(zero)
        Return ended
    fn phase(dt: float)
        next: Health?, second: bool = NextTurn(Health)
        Return
    fn initial(this: Health) -> Idle
        idle: Idle = New(Idle)
        Return idle
    fn build(draft: Draft, parts: List<Part>)
        Return
    fn build_other(draft: Draft, parts: List<Health>)
        Return
";

fn class_id(unit: &Unit, name: &str) -> ClassId {
    unit.classes.iter().find(|(_, class)| class.name == name).unwrap().0
}

fn class<'a>(unit: &'a mut Unit, name: &str) -> &'a mut Class {
    let id = class_id(unit, name);
    &mut unit.classes[id]
}

fn function(unit: &Unit, name: &str) -> FunctionId {
    unit.functions.iter().find(|(_, function)| function.name == name).unwrap().0
}

fn health(unit: &mut Unit) -> &mut Component {
    let Role::Component(component) = &mut class(unit, "Health").role else { panic!("not a component") };
    component
}

fn world(more: &str) -> Unit {
    let mut unit = assemble(&format!("{TEXT}\n{more}")).unwrap();
    let [hook, waits, phase, initial, build] =
        ["hook", "waits", "phase", "initial", "build"].map(|name| function(&unit, name));
    let ping = StructType { name: "Ping".into(), doc: String::new(), is_message: true, fields: Vec::new() };
    let component = Component {
        create: Some(waits),
        destroy: Some(hook),
        phases: Phases { update: Some(PhaseLoop { function: phase, two_turns: false }), ..Phases::default() },
        handlers: vec![Handler { message: unit.types.push(Type::Struct(ping)).unwrap(), function: hook }],
        watchers: vec![Watcher { fields: vec![2], function: waits }],
        requirements: vec![0],
        states: Some(States { field: 1, initial }),
        draft: Some(class_id(&unit, "Draft")),
        ..Component::default()
    };
    class(&mut unit, "Health").role = Role::Component(Box::new(component));
    class(&mut unit, "Health").fields[2].default = Some(vec![Literal::Int(30)]);
    class(&mut unit, "Idle").role = Role::State(Box::default());
    class(&mut unit, "Hp").role = Role::Slot { name: "hp".into() };
    class(&mut unit, "Draft").role = Role::Draft { build };
    unit.tasks = Some(TaskProtocol { start: MethodId(1), resume: MethodId(2), cancel: MethodId(3) });
    let arguments = vec![Argument { component: Some(0), field: "id".into(), fill: Some(build) }];
    let components = vec![class_id(&unit, "Health")];
    unit.prefabs.push(Prefab { name: "Grunt".into(), doc: String::new(), components, arguments });
    unit
}

#[track_caller]
fn refuses(expected: &str, mut unit: Unit, spoil: impl FnOnce(&mut Unit)) {
    spoil(&mut unit);
    let message = verify(unit).expect_err(expected).to_string();
    assert!(message.contains(expected), "{message}");
}

#[track_caller]
fn refuses_table(expected: &str, spoil: impl FnOnce(&mut Unit)) {
    refuses(expected, world(""), spoil);
}

/// `body` has `;` between its lines.
#[track_caller]
fn refuses_code(expected: &str, body: &str) {
    let parameters = "n: int, x: float, ok: bool, text: string, v: vec2, iv: ivec2, health: Health, maybe: Health?, \
        named: Named, xs: List<int>, set: Set<int>";
    refuses(expected, world(&format!("fn f({parameters})\n{}\nReturn", body.replace(';', "\n"))), |_| {});
}

#[test]
fn a_valid_unit_passes_and_is_disassembled_with_names() {
    let text = disassemble(&verify(world("")).unwrap());
    let lines = ["component Health : Part, Named, Usable", "on Ping = hook", "r1: int = GetField(id) r0", "test.gam:1"];
    for line in lines {
        assert!(text.contains(line), "{line} in {text}");
    }
}

#[test]
fn operands_have_their_types() {
    refuses_code("function `f`, block0, step 0 (Binary): reading r1: expected int, found float", "n = AddInt n, x");
    refuses_code("writing r0: expected int, found bool", "n = Not ok");
    refuses_code("expected Health, found Health?", "health = Move maybe");
    refuses_code("expected Health, found Named", "health = Move named");
    refuses_code("Zero is not of type string", "text = Const(zero)");
    refuses_code("is not of type float", "x = Const(1)");
    refuses_code("something with an identity", "ok = Same text, text");
    refuses_code("expected List<int>?, found Set<int>", "ok = Same xs, set");
    refuses_code("1 lanes are given where 2", "v = MakeVector x");
    refuses_code("has no lane 2", "x = GetLane(2) v");
    refuses_code("expected int, found float", "iv = WithLane(0) iv, x");
    refuses_code("divides lanes", "iv = Lanewise(Div) iv, iv");
    refuses_code("lanes are not floats", "x = Dot iv, iv");
    refuses_code("expected a reference", "ok = IsPresent n");
    refuses_code("expected string, found Health", "text = Unwrap maybe");
    refuses_code("expected an object", "health = Cast(Health) xs");
    refuses_code("expected string", "Fault n");
    refuses_code("is no component", "idle: Idle?, ok = NextTurn(Idle)");
}

#[test]
fn memory_is_reached_only_as_declared() {
    refuses_code("not concrete", "part: Part = New(Part)");
    refuses_code("1 cells are given where 2", "hp: Hp = New(Hp) ok");
    refuses_code("cannot be none", "n = GetField(id) maybe");
    refuses_code("no cell 4", "n = GetField(4) health");
    refuses_code("no cell 0", "n = GetField(0) named");
    refuses_code("immutable", "SetField(id) health, n");
    refuses_code("immutable", "SetGlobal(limit, 0) n");
    refuses_code("no cell 1", "n = GetGlobal(limit, 1)");
    refuses_code("expected a collection", "text = NewCollection");
    refuses_code("expected a collection", "n = Length text");
    refuses_code("expected a list", "n = GetElement(0) set, n");
    refuses_code("no cell 1", "SetElement(1) xs, n, n");
    refuses_code("expected int, found float", "Push xs, x");
}

#[test]
fn calls_match_their_signatures() {
    refuses_code("1 arguments are given where 0", "Spend(1); n = Call(zero) n");
    refuses_code("1 results are given where 0", "Spend(1); Call(zero)");
    refuses_code("no receiver", "Spend(1); n = CallMethod(name)");
    refuses_code("expected Named, found Health?", "Spend(1); n = CallMethod(name) maybe");
    refuses_code("expected string, found int", "CallImport(print) n");
    refuses(
        "two results go to one",
        world("import two() -> (int, int)\nfn f()\nn: int, n = CallImport(two)\nReturn"),
        |_| {},
    );
}

#[test]
fn flow_is_defined_and_spends_fuel() {
    refuses_code("does not start with `Spend`", "n = Call(zero)");
    refuses_code("leads back to block1", "Jump again; again:; Branch ok, again, end; end:");
    refuses_code("spends nothing", "Spend(0)");
    refuses_code("r11 may be read before", "Branch ok, set, end; set:; m: int = Move n; Jump end; end:; n = Move m");
    refuses_code("expected bool, found int", "Branch n, end, end; end:");
    refuses_code("expected int, found bool", "Switch ok, end; end:");
    refuses_code("1 results are given where 0", "Return n; end:");
    let first = FunctionId(0);
    refuses_table("leads to the entry", |unit| unit.functions[first].blocks[BlockId(0)].exit = Exit::Jump(BlockId(0)));
    refuses_table("no blocks", |unit| unit.functions[first].blocks = Table::default());
    refuses_table("more parameters than registers", |unit| unit.functions[first].parameter_count = 9);
}

#[test]
fn limits_hold() {
    let wide = format!("({})", ["int"; limits::VALUE_WORDS].join(", "));
    refuses("fields take more than", world(&format!("class Wide\nlet a: {wide}\nlet b: {wide}")), |_| {});
    refuses("parameters take more than", world(&format!("import wide({})", [&wide[..]; 5].join(", "))), |_| {});
    refuses("results take more than", world(&format!("method Body wide() -> {}", [&wide[..]; 5].join(", "))), |_| {});
    let chain: String = (0..=limits::SUPERTYPES).map(|n| format!("class C{} : C{n}\n", n + 1)).collect();
    refuses("class `C257`: it extends itself, or has over", world(&format!("class C0\n{chain}")), |_| {});
    refuses_table("instructions", |unit| {
        let steps = &mut unit.functions[FunctionId(0)].blocks[BlockId::ENTRY].steps;
        steps.resize(limits::FUNCTION_STEPS + 1, steps[0].clone());
    });
}

#[test]
fn classes_form_a_hierarchy() {
    refuses_table("extends itself", |unit| class(unit, "Part").base = Some(class_id(unit, "Health")));
    refuses_table("extends itself", |unit| class(unit, "Named").interfaces = vec![ClassId(0), ClassId(1)]);
    refuses_table("inherits `Named` unlisted", |unit| _ = class(unit, "Health").interfaces.remove(0));
    refuses_table("lists `Named` twice", |unit| class(unit, "Health").interfaces.push(ClassId(0)));
    refuses_table("its base is an interface", |unit| class(unit, "Empty").base = Some(ClassId(0)));
    refuses_table("`Part` is not an interface", |unit| class(unit, "Empty").interfaces.push(ClassId(2)));
    refuses_table("has a base or fields", |unit| class(unit, "Draft").kind = ClassKind::Interface);
    refuses("fewer fields", world("class More : Draft"), |unit| class(unit, "More").fields.clear());
    refuses("differs from", world("class More : Draft"), |unit| class(unit, "More").fields[0].mutable = false);
    refuses_table("default of `id`", |unit| class(unit, "Health").fields[3].default = Some(vec![Literal::Bool(true)]));
    refuses_table("default of `hp`", |unit| class(unit, "Health").fields[2].default = Some(Vec::new()));
}

#[test]
fn method_tables_are_complete_and_typed() {
    refuses("implements 0 of 1", world("class Lazy : Named"), |_| {});
    refuses("`cancel` is not one of its methods", world("class Odd : Named\ncancel = hook"), |_| {});
    refuses("lacks the signature", world("class Odd : Named\nname = hook"), |_| {});
    refuses("the receiver of `Health.name`", world("class Odd : Named\nname = Health.name"), |_| {});
    refuses_table("repeated or not sorted", |unit| class(unit, "Health").methods.push((MethodId(0), FunctionId(0))));
}

#[test]
fn the_world_can_call_its_entries() {
    refuses_table("results that this entry cannot", |unit| health(unit).destroy = Some(function(unit, "waits")));
    refuses_table("results that this entry cannot", |unit| unit.tasks = None);
    refuses_table("calling `phase`: expected float", |unit| health(unit).start = Some(function(unit, "phase")));
    refuses_table("calling `hook`", |unit| unit.main = Some(function(unit, "hook")));
    refuses_table("not a message", |unit| health(unit).handlers[0].message = TypeId(0));
    refuses_table("twice", |unit| health(unit).handlers.extend_from_within(..));
    refuses_table("calling `waits`: expected Health, found Idle", |unit| {
        class(unit, "Idle").role =
            Role::State(Box::new(State { enter: Some(function(unit, "waits")), ..State::default() }));
    });
    refuses_table("`cancel` has the wrong signature", |unit| unit.tasks.as_mut().unwrap().start = MethodId(3));
    refuses_table("which starts it, has parameters", |unit| unit.globals[GlobalId(0)].start = FunctionId(0));
    refuses_table("not an earlier one", |unit| unit.sites[SiteId(0)].inlined_at = Some(SiteId(0)));
}

#[test]
fn roles_have_the_fields_that_the_world_expects() {
    refuses_table("only a concrete class", |unit| class(unit, "Part").role = Role::Wait { site: None });
    refuses_table("it has no field 4", |unit| health(unit).requirements = vec![4]);
    refuses_table("sets `hp`, which is not a mutable, optional", |unit| health(unit).requirements = vec![2]);
    refuses_table("holds no slot", |unit| health(unit).watchers[0].fields = vec![0]);
    refuses_table("its first state", |unit| health(unit).states.as_mut().unwrap().field = 0);
    refuses_table("two fields", |unit| class(unit, "Empty").role = Role::Slot { name: "empty".into() });
    refuses_table("start with a mutable bool", |unit| class(unit, "Hp").fields[0].mutable = false);
    refuses("extends a slot", world("class More : Hp"), |_| {});
    refuses_table("another slot", |unit| *class(unit, "Empty") = class(unit, "Hp").clone());
    refuses_table("mutable field", |unit| {
        class(unit, "Empty").fields = class(unit, "Hp").fields.clone();
        class(unit, "Empty").role = Role::Enum;
    });
}

#[test]
fn drafts_and_prefabs_can_be_built() {
    let grunt = PrefabId(0);
    refuses_table("cannot be zero", |unit| class(unit, "Draft").fields = class(unit, "Health").fields.clone());
    refuses_table("its draft does not have", |unit| health(unit).draft = Some(class_id(unit, "Empty")));
    refuses_table("not a component with a draft", |unit| health(unit).draft = None);
    refuses_table("no component 1", |unit| unit.prefabs[grunt].arguments[0].component = Some(1));
    refuses_table("only a block's arguments", |unit| unit.prefabs[grunt].arguments[0].fill = None);
    refuses_table("1 arguments are given where 2", |unit| unit.prefabs[grunt].arguments[0].component = None);
    refuses_table("another type elsewhere", |unit| {
        unit.prefabs[grunt].arguments[0].fill = Some(function(unit, "build_other"));
    });
}

/// Every id and count in a unit is some byte of its encoding, so this tries each of them out of range.
#[test]
fn no_change_of_one_byte_makes_the_verifier_panic() {
    let bytes = postcard::to_allocvec(&world("")).unwrap();
    let mut refused = 0;
    for position in 0..bytes.len() {
        for byte in [0, 1, 2, 3, 7, 100] {
            let mut changed = bytes.clone();
            changed[position] = byte;
            match postcard::from_bytes(&changed).map(verify) {
                Ok(Ok(unit)) => assert!(!disassemble(&unit).is_empty()),
                Ok(Err(_)) => refused += 1,
                Err(_) => {}
            }
        }
    }
    assert!(refused > 100, "{refused}");
}
