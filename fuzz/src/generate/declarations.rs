//! Types, functions and globals. Each can use those before it, and itself.

use super::calls::Callable;
use super::{Generator, Production, Variable};
use crate::choices::{Chooser, mix};
use crate::language::builtins::BUILTINS;
use crate::language::tree::{Block, Callee, Declaration, Expr, Function, Global, Kind, Slot};
use crate::language::types::{Bound, Head, Type};
use crate::language::value::Value;

/// These add to the program, and give an expression that means nothing.
pub(super) const DECLARATIONS: &[Production] = &[
    ("declaration: function", 8, |g, _| declare(|| g.function("fn", Vec::new()))),
    ("declaration: task", 3, |g, _| declare(|| g.function("task", Vec::new()))),
    ("declaration: generic function", 4, |g, _| declare(|| g.generic_function())),
    ("declaration: recursive function", 2, |g, _| declare(|| g.recursive_function())),
    ("declaration: global", 4, |g, _| declare(|| g.global())),
    ("declaration: constant", 1, |g, _| declare(|| g.constant())),
    ("declaration: struct", 5, |g, _| declare(|| g.record(Kind::Struct, None, None))),
    ("declaration: class", 4, |g, _| declare(|| g.record(Kind::Class, None, None))),
    ("declaration: subclass", 14, |g, _| {
        g.plain_type(Kind::Class).and_then(|base| declare(|| g.record(Kind::Class, Some(base), None)))
    }),
    ("declaration: interface", 3, |g, _| declare(|| g.interface())),
    ("declaration: second implementation", 8, |g, _| {
        let (interface, kind) = (g.plain_type(Kind::Interface)?, g.choices.pick(&[Kind::Class, Kind::Struct]));
        declare(|| g.record(kind, None, Some(interface)))
    }),
    ("declaration: enum", 5, |g, _| declare(|| g.enumeration())),
];

fn declare(add: impl FnOnce()) -> Option<Expr> {
    add();
    Some(Expr::Tuple(Vec::new()))
}

fn parameter(name: String, ty: Type) -> Slot {
    Slot { name, ty, mutable: false, default: None }
}

impl Generator<'_> {
    pub(super) fn declarations(&mut self, most: usize) {
        self.many("declaration", 0..=most, |g| {
            if g.choices.one_in(2) {
                g.part("favourite", Self::favour_a_type);
            }
            g.at_top(|g| g.produce(DECLARATIONS, &Type::UNIT))
        });
    }

    pub(super) fn acts(&mut self) {
        self.many("act", 1..=3, |g| {
            g.act(|g| {
                let calls = |g: &mut Self| g.many("call", 0..=5, Self::any_call).into_iter().flatten().collect();
                [g.many("statement", 0..=3, Self::definition), calls(g), g.statements(0..=6), calls(g), g.reports(0)]
                    .concat()
            });
        });
    }

    pub(super) fn act(&mut self, make: impl FnOnce(&mut Self) -> Block) {
        let (name, body) = (
            self.fresh_name("act"),
            self.at_top(|g| {
                (g.context.result, g.context.can_wait, g.context.depth) = (Some(Type::UNIT), true, g.context.depth - 1);
                Some(make(g))
            }),
        );
        self.program.acts.push(name.clone());
        let (generics, parameters) = Default::default();
        self.program.functions.push(Function {
            keywords: "task",
            name,
            generics,
            parameters,
            result: Type::UNIT,
            body,
        });
    }

    /// The name of a type of this kind that is not generic.
    fn plain_type(&mut self, kind: Kind) -> Option<String> {
        let is_plain = |ty: &Declaration| ty.kind == kind && ty.generics.is_empty();
        self.declared_type(|g, name| is_plain(g.program.declaration(name))).map(|ty| ty.to_string())
    }

    fn add_global(&mut self, keyword: &'static str, ty: Type, value: Expr) {
        let name = self.fresh_name(if keyword == "const" { "K" } else { "g" });
        let (tag, is_assignable) = (self.choices.tag(), keyword == "var");
        self.globals.push(Variable { tag, expr: Expr::name(&name), ty: ty.clone(), is_assignable });
        self.program.globals.push(Global { keyword, name, ty, value });
    }

    fn global(&mut self) {
        self.context.depth = 0;
        let (ty, keyword) = (self.any_type(), self.choices.pick(&["var", "var", "let"]));
        let value = self.fitting(&ty);
        self.add_global(keyword, ty, value);
    }

    fn constant(&mut self) {
        let is_scalar = |ty: &Type| [Type::INT, Type::FLOAT].contains(ty);
        let operators: Vec<_> =
            BUILTINS.iter().filter(|row| row.infix().is_some() && row.parameters.iter().all(is_scalar)).collect();
        let operator = self.choices.pick(&operators);
        let operands = operator.parameters.iter().map(|ty| match self.scalar(ty) {
            None | Some(Value::Int(0)) => Expr::int(1),
            Some(value) => Expr::Literal(value),
        });
        let value = Expr::Builtin(operator, Vec::new(), operands.collect());
        self.add_global("const", operator.result.clone(), value);
    }

    /// A value of each type parameter in sight, so that the code which gets these can make one.
    fn generic_slots(&mut self, prefix: &str) -> Vec<Slot> {
        (0..self.context.generics.len())
            .map(|index| parameter(self.fresh_name(prefix), Head::Parameter(index).alone()))
            .collect()
    }

    fn signature(&mut self, keywords: &'static str, prefix: &str) -> Function {
        let mut parameters = self.generic_slots("p");
        parameters.extend(self.many("parameter", 0..=3, |g| {
            let slot = parameter(g.fresh_name("p"), g.any_type());
            Slot { default: g.choices.one_in(3).then(|| g.scalar(&slot.ty).map(Expr::Literal)).flatten(), ..slot }
        }));
        let result = if self.choices.one_in(5) { Type::UNIT } else { self.any_type() };
        Function { keywords, name: self.fresh_name(prefix), generics: Vec::new(), parameters, result, body: None }
    }

    /// Gives `function` a body that begins with what `opening` makes.
    fn define(&mut self, function: &mut Function, opening: impl FnOnce(&mut Self, &Function) -> Block) {
        function.body = Some(self.nested(|g| {
            function.parameters.iter().for_each(|slot| g.bring_in_sight(Expr::name(&slot.name), &slot.ty, false));
            g.context.result = Some(function.result.clone());
            g.context.can_wait = function.keywords.ends_with("task");
            g.context.depth -= g.choices.below(2);
            [opening(g, function), g.block(&function.result, Self::fitting)].concat()
        }));
    }

    /// Calls `callee`, which has the signature of `function`, and keeps the result.
    fn forward(&mut self, callee: Callee, function: &Function, first: Option<Expr>, skipped: usize) -> Expr {
        let rest = self.arguments(&function.parameters[skipped..], &[], Self::fitting);
        let call = Expr::Call(callee, Vec::new(), first.map(|first| (None, first)).into_iter().chain(rest).collect());
        Expr::bind(&self.declare(&function.result, false), None, call)
    }

    fn callable(&self, function: &Function, receiver: Option<Type>) -> Callable {
        let callee = match (&receiver, function.keywords) {
            (None, _) => Callee::Function,
            (_, "mut fn") => Callee::Mutation,
            _ => Callee::Method,
        }(function.name.clone());
        let (parameters, result, waits) =
            (function.parameters.clone(), function.result.clone(), function.keywords == "task");
        Callable {
            tag: self.choices.tag(),
            callee,
            generics: self.context.generics.clone(),
            receiver,
            parameters,
            result,
            waits,
        }
    }

    fn add_function(&mut self, function: Function) {
        self.callables.push(self.callable(&function, None));
        self.program.functions.push(function);
    }

    pub(super) fn function(&mut self, keywords: &'static str, generics: Vec<Bound>) {
        let mut function = Function { generics, ..self.signature(keywords, "f") };
        self.define(&mut function, |_, _| Vec::new());
        self.add_function(function);
    }

    fn generic_function(&mut self) {
        self.context.generics = self.many("bound", 1..=2, |g| match g.plain_type(Kind::Interface) {
            Some(interface) if g.choices.one_in(2) => Bound::Interface(interface),
            _ => g.choices.pick(&[Bound::Shown, Bound::Shown, Bound::Eq, Bound::Ord, Bound::Hash]),
        });
        for (index, bound) in self.context.generics.iter().enumerate() {
            let Bound::Interface(interface) = bound else { continue };
            let methods = self.callables.iter().filter(|method| method.receiver == Some(Type::declared(interface)));
            self.context.callables.extend(methods.map(|method| {
                let (tag, receiver) = (mix(method.tag, index as u64), Some(Head::Parameter(index).alone()));
                Callable { tag, receiver, ..method.clone() }
            }));
        }
        let keywords = self.choices.pick(&["fn", "fn", "fn", "task"]);
        self.function(keywords, self.context.generics.clone());
    }

    fn recursive_function(&mut self) {
        let keywords = self.choices.pick(&["fn", "fn", "task"]);
        let (mut function, level) = (self.signature(keywords, "f"), self.fresh_name("p"));
        function.parameters.insert(0, parameter(level.clone(), Type::INT));
        self.define(&mut function, |g, function| {
            let with_level =
                |source, number| Expr::builtin(source, &Type::INT, [Expr::name(&level), Expr::int(number)]);
            let is_last = Expr::builtin("$0 == $1", &Type::INT, [with_level("$0 & $1", 3), Expr::int(0)]);
            let leave = Expr::Return(Some(g.deeper(|g| g.fitting(&function.result)).into()));
            let again = g.forward(Callee::Function(function.name.clone()), function, Some(with_level("$0 - $1", 1)), 1);
            vec![Expr::If(vec![(None, is_last)], vec![leave], Vec::new()), again]
        });
        self.add_function(function);
    }

    /// Begins a type, which is generic now and then if it `may_be`, and gives it as its own members see it.
    fn begin_type(&mut self, name: &str, may_be_generic: bool) -> Type {
        if may_be_generic && self.choices.one_in(4) {
            self.context.generics = vec![self.choices.pick(&[Bound::Shown, Bound::Eq, Bound::Hash])];
        }
        let parameters = (0..self.context.generics.len()).map(|index| Head::Parameter(index).alone());
        Head::Declared(name.to_owned()).of(parameters.collect::<Vec<_>>())
    }

    fn make_usable(&mut self, declaration: Declaration) -> usize {
        self.usable_types.push((self.choices.tag(), declaration.name.clone()));
        self.program.types.push(Declaration { generics: self.context.generics.clone(), ..declaration });
        self.program.types.len() - 1
    }

    fn fields(&mut self, own: &Type, kind: Kind, inherited: Vec<Slot>) -> Vec<Slot> {
        self.scoped(|g| {
            g.context.depth = 1;
            let mut fields = [inherited, g.generic_slots("a")].concat();
            fields.iter().for_each(|field| g.bring_in_sight(Expr::name(&field.name), &field.ty, false));
            fields.extend(g.many("field", 1..=3, |g| {
                let (name, ty, mutable) = (g.fresh_name("a"), g.any_type(), !g.choices.one_in(4));
                let default = g.choices.one_in(3).then(|| g.fitting(&ty));
                g.bring_in_sight(Expr::name(&name), &ty, false);
                Slot { name, ty, mutable, default }
            }));
            if kind == Kind::Class && g.choices.one_in(3) && fields.iter().all(|field| !field.name.starts_with("next"))
            {
                let default = Some(Expr::Literal(Value::NONE));
                fields.push(Slot { name: g.fresh_name("next"), ty: own.clone().optional(), mutable: true, default });
            }
            fields
        })
    }

    fn record(&mut self, kind: Kind, base: Option<String>, interface: Option<String>) {
        let name = self.fresh_name(if kind == Kind::Class { "C" } else { "S" });
        let own = self.begin_type(&name, base.is_none() && interface.is_none());
        let above = base.iter().chain(&interface).flat_map(|name| self.program.supertypes(name));
        let mut inherited: Vec<_> = above.flat_map(|ty| ty.methods.clone()).collect();
        inherited.sort_by(|a, b| a.name.cmp(&b.name));
        inherited.dedup_by(|a, b| a.name == b.name);
        let fields = base.as_ref().map_or(Vec::new(), |base| self.program.declaration(base).fields.clone());
        let fields = self.fields(&own, kind, fields);
        let declaration =
            Declaration { name, kind, base: base.clone(), interface, fields: fields.clone(), ..Default::default() };
        let (position, is_class) = (self.make_usable(declaration), kind == Kind::Class);
        let enter = |g: &mut Self, changes: bool| {
            g.bring_in_sight(Expr::name("self"), &own, changes && !is_class);
            fields
                .iter()
                .for_each(|own| g.bring_in_sight(Expr::Member(own.name.clone()), &own.ty, changes && own.mutable));
            g.context.in_mut_fn = changes && !is_class;
        };
        for mut method in inherited {
            self.part("method", |g| {
                if method.body.is_none() || g.choices.one_in(2) {
                    if base.is_some() {
                        method.keywords =
                            if method.keywords.ends_with("task") { "override task" } else { "override fn" };
                    }
                    g.scoped(|g| {
                        enter(g, is_class);
                        g.define(&mut method, |g, method| {
                            let base = base.clone().filter(|_| g.choices.one_in(2));
                            base.map(|base| g.forward(Callee::Super(base, method.name.clone()), method, None, 0))
                                .into_iter()
                                .collect()
                        });
                    });
                    g.program.types[position].methods.push(method);
                }
            });
        }
        self.many("method", 0..=2, |g| {
            let keywords = g.choices.pick(&[
                "fn",
                if is_class { "fn" } else { "mut fn" },
                if is_class { "task" } else { "mut fn" },
            ]);
            g.method(position, &own, keywords, |g| enter(g, is_class || keywords == "mut fn"));
        });
        if is_class && self.choices.one_in(4) {
            // An `init` that could build its own class would seldom end.
            let report = Expr::Interpolation(
                fields
                    .iter()
                    .filter(|own| self.meets(&own.ty, &Bound::Shown))
                    .map(|own| Expr::Member(own.name.clone()))
                    .collect(),
            );
            self.program.types[position].init = Some(vec![Expr::builtin("print($0)", &Type::TEXT, [report])]);
        }
    }

    fn method(&mut self, owner: usize, own: &Type, keywords: &'static str, enter: impl FnOnce(&mut Self)) {
        let mut method = self.signature(keywords, "m");
        self.scoped(|g| {
            enter(g);
            g.define(&mut method, |_, _| Vec::new());
        });
        self.callables.push(self.callable(&method, Some(own.clone())));
        self.program.types[owner].methods.push(method);
    }

    /// An interface, and a class to implement it, without which there could be no value of its type.
    fn interface(&mut self) {
        let (name, mut first) = (self.fresh_name("I"), None::<Function>);
        let members = self.many("method", 1..=3, |g| {
            let keywords = g.choices.pick(&["fn", "fn", "task"]);
            let mut method = g.signature(keywords, "m");
            match first.clone() {
                Some(first) if first.keywords == "fn" && g.choices.one_in(2) => g.define(&mut method, |g, _| {
                    vec![g.forward(Callee::Method(first.name.clone()), &first, Some(Expr::name("self")), 0)]
                }),
                _ => _ = first.get_or_insert_with(|| method.clone()),
            }
            (g.callable(&method, Some(Type::declared(&name))), method)
        });
        let (callables, methods): (Vec<_>, _) = members.into_iter().unzip();
        self.program.types.push(Declaration {
            name: name.clone(),
            kind: Kind::Interface,
            methods,
            ..Default::default()
        });
        self.part("implementation", |g| g.record(Kind::Class, None, Some(name.clone())));
        self.usable_types.push((self.choices.tag(), name));
        self.callables.extend(callables);
    }

    fn enumeration(&mut self) {
        let name = self.fresh_name("E");
        let own = self.begin_type(&name, true);
        let (most_fields, mut is_first) = (if self.choices.one_in(4) { 0 } else { 2 }, true);
        let variants = self.many("variant", 1..=5, |g| {
            let fields = g.many("field", 0..=most_fields, |g| {
                let ty = if !is_first && g.choices.one_in(5) { own.clone() } else { g.any_type() };
                parameter(g.fresh_name("a"), ty)
            });
            is_first = false;
            (g.fresh_name("V"), fields)
        });
        let position = self.make_usable(Declaration { name, kind: Kind::Enum, variants, ..Default::default() });
        self.many("method", 0..=1, |g| {
            g.method(position, &own, "fn", |g| g.bring_in_sight(Expr::name("self"), &own, false))
        });
    }
}
